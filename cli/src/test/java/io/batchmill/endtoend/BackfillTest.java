package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.cli.Call;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each input has a row for every 10 ms of 4 s. Its history holds the first three seconds and its
 * topic the last three, and the topic takes over in the middle of a window.
 */
@Tag("integration")
class BackfillTest {
  private static final int UNTIL = 2_050;
  private static final String JOB =
      """
      state-dir: state
      flink: {state.backend.type: hashmap}
      feeds:
        edges:
          kind: graph
          input:
            topic: %s
            until: %s
            backfill: {file: ../history/edges.csv, fields: {time: at}, until: 2050, window: 700 ms}
          output: {dir: edges}
          window: 100 ms
          out-of-order: 0 ms
          idle: off
          visibility: before-target
          retention: 900 ms
          fanouts: [-1]
          negatives: 1
          node-ids: dense
          shards: 2
        nodes:
          kind: graph
          task: node
          input: {%s}
          node-features: {node: {%s}}
          targets: {%s}
          output: {dir: nodes}
          window: 100 ms
          out-of-order: 0 ms
          idle: off
          visibility: before-target
          fanouts: [3]
          shards: 2
      """;

  @TempDir Path folder;
  private final Random random = new Random(1);
  private final Map<String, String> topics = new HashMap<>();
  private final Map<String, List<String>> records = new HashMap<>();

  @Test
  void historyAndTopicJoinWithoutGapOrDoubleWhereverTheJobStops() throws Exception {
    write(
        "edges",
        "src,dst,op,at",
        time -> node() + "," + node() + (time % 70 == 0 ? ",delete," : ",add,"));
    write("features", "node,features,at", time -> node() + ",[" + time + "],");
    write("labels", "node,label,id,at", time -> node() + "," + time % 3 + "," + time + ",");
    send(1_000, 2_000);

    Path troubled = folder.resolve("troubled");
    String live = job("never", this::backfilled);
    try (LocalRun run =
        TestJob.start(
            troubled,
            live,
            "flink.parallelism.default=2",
            "flink.restart-strategy.type=fixed-delay")) {
      run.cluster().terminateTaskManager(0).get();
      run.cluster().startTaskManager();
      // History goes out although no topic has a row after it.
      awaitBatches(run, troubled, 3, 20);
    }
    Path history = folder.resolve("history");
    Path away = Files.move(history, folder.resolve("away"));
    assertThatThrownBy(() -> TestJob.start(folder.resolve("fresh"), live))
        .hasMessageContainingAll("feeds.edges.input.backfill.file", "there is no file");
    send(2_000, 4_000);
    try (LocalRun run = TestJob.start(troubled, live)) {
      awaitBatches(run, troubled, 22, 39);
    }
    Files.move(away, history);

    Path calm = folder.resolve("calm");
    assertThat(TestJob.run(calm, job("end", name -> "file: ../" + name + ".jsonl")))
        .containsAllEntriesOf(
            Map.of("edges/read", 601L, "edges/accepted", 400L, "edges/skipped", 201L));
    List<byte[]> edges = TestJob.batches(calm.resolve("edges/train"));
    assertThat(TestJob.parsed(edges))
        .extracting(batch -> batch.metadata("window_start") + "-" + batch.metadata("window_end"))
        .startsWith("0-700", "700-1400", "1400-2000", "2000-2100", "2100-2200")
        .hasSize(23);
    assertSameBatches(troubled, calm, "edges", 22);
    assertSameBatches(troubled, calm, "nodes", 39);

    String kafka = "-Dkafka.bootstrap.servers=" + TestBroker.bootstrapServers();
    for (Path run : List.of(calm, troubled)) {
      Call audit = Call.of("audit", run.resolve("job.yaml"), kafka);
      assertThat(audit.status()).as(audit.out() + audit.err()).isZero();
    }
    Call check = Call.of("check", folder.resolve("fresh/job.yaml"), kafka);
    assertThat(check.out())
        .contains("edges, input.backfill", "nodes, targets.backfill", "0 problems");
  }

  private int node() {
    return random.nextInt(9);
  }

  /** Writes an input as a table of history, and whole as JSON. */
  private void write(String name, String header, IntFunction<String> cells) throws IOException {
    List<String> rows =
        IntStream.range(0, 400).mapToObj(i -> cells.apply(10 * i) + 10 * i).toList();
    String template =
        Arrays.stream(header.replace(",at", ",time").split(","))
            .map(column -> "\"" + column + "\": \"%s\"")
            .collect(Collectors.joining(", ", "{", "}"));
    records.put(
        name, rows.stream().map(row -> template.formatted((Object[]) row.split(","))).toList());
    Files.write(folder.resolve(name + ".jsonl"), records.get(name));
    Files.write(
        Files.createDirectories(folder.resolve("history")).resolve(name + ".csv"),
        Stream.concat(Stream.of(header), rows.stream().limit(300)).toList());
    topics.put(name, TestBroker.newTopic(name, 1));
  }

  private void send(int from, int to) throws Exception {
    for (String name : topics.keySet()) {
      TestJob.send(
          records.get(name).subList(from / 10, to / 10).stream()
              .map(record -> TestJob.record(topics.get(name), 0, null, record))
              .toList());
    }
  }

  private String backfilled(String name) {
    return "topic: %s, backfill: {file: ../history/%s.csv, fields: {time: at}, until: %d}"
        .formatted(topics.get(name), name, UNTIL);
  }

  private String job(String until, UnaryOperator<String> input) {
    return JOB.formatted(
        topics.get("edges"),
        until,
        input.apply("edges"),
        input.apply("features"),
        input.apply("labels"));
  }

  private static Path batch(Path run, String feed, int step) {
    return run.resolve("%s/train/%09d.safetensors".formatted(feed, step));
  }

  private static void awaitBatches(LocalRun run, Path out, int edges, int nodes) throws Exception {
    var result = run.result();
    while (!Files.exists(batch(out, "edges", edges - 1))
        || !Files.exists(batch(out, "nodes", nodes - 1))) {
      assertThat(result).isNotDone();
      Thread.sleep(20);
    }
  }

  private static void assertSameBatches(Path run, Path other, String feed, int steps) {
    for (int step = 0; step < steps; step++) {
      assertThat(batch(run, feed, step)).hasSameBinaryContentAs(batch(other, feed, step));
    }
  }
}
