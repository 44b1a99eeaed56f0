package io.batchmill.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.Call;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;

/** One job of many small feeds, run once, whose output the tests audit, copy and damage. */
final class AuditedJob {
  private static final String EDGES =
      "kind: graph, input: {file: edges.jsonl}, window: 100 ms, batch-size: 16, ";
  private static final String TEXT = "kind: text, input: {file: text.jsonl}, window: 100 ms, ";
  private static final String SAMPLES =
      "kind: labelled, input: {file: samples.jsonl}, window: 100 ms, batch-size: 8, ";
  private static final String SPLITS = "splits: {train: 0.7, val: 0.3}";

  final Path folder;

  /** The keys of each feed. */
  final Map<String, String> feeds = new LinkedHashMap<>();

  final String closedTopic = TestBroker.newTopic("audit-closed", 2);
  final String liveTopic = TestBroker.newTopic("audit-live", 2);
  final String unsortedTopic = TestBroker.newTopic("audit-unsorted", 2);
  final String strictTopic = TestBroker.newTopic("audit-strict", 2);
  final String strictOutput = TestBroker.unusedName("audit-strict-out");
  final String graphOutput = TestBroker.unusedName("audit-graph");
  final String liveOutput = TestBroker.unusedName("audit-panes");
  final String textOutput = TestBroker.unusedName("audit-text");

  /** The audit of the feed that idleness cut into panes, made while the job ran. */
  Call whileRunning;

  private final Random random = new Random(7);

  AuditedJob(Path folder) throws Exception {
    this.folder = folder;
    List<String> edges = lines(400, this::edge);
    Files.write(folder.resolve("edges.jsonl"), edges);
    Files.write(folder.resolve("text.jsonl"), lines(200, this::sentence));
    Files.write(folder.resolve("samples.jsonl"), lines(300, this::sample));
    send(closedTopic, edges);
    send(liveTopic, edges.subList(0, 200));
    send(strictTopic, List.of(change("c", 1, 250), change("c", 2, 10)));
    // The last two are late, and only the first of those has an end with a later edge.
    send(
        unsortedTopic,
        Stream.of(List.of(1, 2, 250), List.of(3, 4, 260), List.of(5, 2, 10), List.of(6, 7, 20))
            .map(edge -> "{\"src\": %d, \"dst\": %d, \"time\": %d}".formatted(edge.toArray()))
            .toList());

    toFolder("plain", EDGES + "fanouts: [3, 2], negatives: 2, " + SPLITS);
    toFolder("open", EDGES + "fanouts: [-1], exclude: none, edge-fields: [id, time]");
    toFolder(
        "temporal",
        EDGES
            + "fanouts: [4], negatives: 1, visibility: before-target, undirected: true, retention:"
            + " 100 ms, epochs: 2, remainder: drop, "
            + SPLITS);
    toFolder(
        "typed",
        EDGES
            + "fanouts: [-1], negatives: 30, node-ids: dense, duplicates: last, exclude: id,"
            + " train-from: 120, edge-fields: [id], relations: {a: {src: user, dst: item, reverse:"
            + " ra}, b: {src: user, dst: user}}");
    toFolder(
        "earlier",
        EDGES
            + "fanouts: [-1], visibility: before-window, duplicates: sum, undirected: true,"
            + " negatives: 3, retention: 50 ms");
    toFolder(
        "recent",
        EDGES
            + "fanouts: {a: [2, 1], b: [1, 2]}, strategy: recent, visibility: before-target,"
            + " exclude: pair, negatives: 2");
    toFolder(
        "weighted", EDGES + "fanouts: [12], strategy: weighted, duplicates: sum, exclude: none");
    toFolder("text", TEXT + "batch-size: 8, buckets: [2, 4], epochs: 2, " + SPLITS);
    toFolder(
        "packed",
        TEXT
            + "batch-size: 4, pack: 6, layout: TN, remainder: carry, overlong: reject, vocabulary:"
            + " {max-size: 8}");
    toFolder("budget", TEXT + "max-tokens: 20, max-length: 5, overlong: truncate, remainder: drop");
    Files.write(folder.resolve("answers.jsonl"), lines(200, this::answer));
    String answers = "kind: text, input: {file: answers.jsonl}, window: 100 ms, end-token: eos, ";
    toFolder("answers", answers + "layout: flat, max-tokens: 20, max-length: 5, " + SPLITS);
    toFolder(
        "shifted-answers",
        answers
            + "pack: 6, batch-size: 4, labels: shifted, ignore-label: 3, overlong: truncate-keep-closing");
    Files.writeString(folder.resolve("answers.csv"), "prompt,completion\nq q,w1 w2\n");
    toFolder(
        "table-answers", "kind: text, input: {file: answers.csv, format: table}, end-token: eos");
    toFolder("mixed", answers + "batch-size: 8, mix: {answers: 0.3, rare: 0.7}, " + SPLITS);
    toFolder("samples", SAMPLES + "drop-labels: [unsure], " + SPLITS);
    toFolder(
        "over",
        SAMPLES
            + "balance: oversample, clip: 50, epochs: 2, remainder: drop, split-memory: 0 ms, "
            + SPLITS);
    toFolder("under", SAMPLES + "balance: undersample, remainder: carry");
    String named = "splits: [train, val], ";
    toFolder(
        "named", EDGES + named + "fanouts: [-1], negatives: 2, exclude: none, edge-fields: [id]");
    toFolder(
        "named-sum",
        EDGES
            + named
            + "fanouts: [-1], negatives: 2, duplicates: sum, strategy: weighted, undirected: true, train-from: 100");
    toFolder("named-text", TEXT + named + "batch-size: 8, buckets: [2, 4]");
    toFolder("named-samples", SAMPLES + named + "balance: oversample");
    String byWeight =
        "kind: labelled, input: {file: edges.jsonl, fields: {label: weight}}, batch-size: 16, ";
    toFolder("numbers", byWeight + "label-type: number, " + SPLITS);
    toFolder("as-is", byWeight + "label-ids: as-is, drop-labels: [0], balance: oversample");
    String fromTopic =
        "kind: graph, window: 100 ms, out-of-order: 10 ms, batch-size: 16, fanouts: [-1],"
            + " negatives: 2, ";
    feeds.put(
        "closed",
        fromTopic
            + "input: {topic: %s, until: end}, output: {topic: %s, partitions: 2}, %s"
                .formatted(closedTopic, graphOutput, SPLITS));
    toFolder(
        "unsorted",
        "kind: graph, window: 100 ms, out-of-order: 0 ms, fanouts: [-1], exclude: none, input: {topic: %s, until: end}"
            .formatted(unsortedTopic));
    feeds.put("text-topic", TEXT + "batch-size: 8, output: {topic: %s}".formatted(textOutput));
    toFolder(
        "closed-samples",
        "kind: labelled, batch-size: 8, window: 100 ms, input: {topic: %s, until: end, fields: {label: relation}}"
            .formatted(closedTopic));
    feeds.put(
        "live",
        fromTopic
            + "idle: 200 ms, train-from: 20, input: {topic: %s}, output: {topic: %s}"
                .formatted(liveTopic, liveOutput));
    feeds.put(
        "strict",
        fromTopic
            + "idle: 200 ms, late: reject, input: {topic: %s, format: debezium, fields: {time: source.ts_ms}}, output: {topic: %s}"
                .formatted(strictTopic, strictOutput));

    try (LocalRun run =
            TestJob.start(
                folder,
                yaml(feeds.keySet()),
                "kernels=cpu",
                "flink.execution.checkpointing.interval=1s",
                "flink.execution.buffer-timeout.interval=0",
                "flink.state.backend.type=hashmap");
        BatchReader live = BatchReader.ofTopic(TestBroker.kafka(), liveOutput);
        BatchReader strict = BatchReader.ofTopic(TestBroker.kafka(), strictOutput)) {
      awaitBatch(run, live, batch -> batch.metadata("window_start").equals("200"));
      awaitBatch(run, strict, batch -> batch.metadata("window_start").equals("200"));
      // The update's two rows are in order within their partition, and late only by idleness.
      send(strictTopic, List.of(change("c", 3, 450), change("u", 4, 20), "", change("c", 5, 450)));
      // Idleness has closed the windows of these, so they move on.
      send(liveTopic, edges.subList(100, 400));
      awaitBatch(run, live, batch -> batch.metadata("window_start").equals("400"));
      awaitBatch(run, strict, batch -> batch.metadata("window_start").equals("400"));
      whileRunning = audit("live");
      List.of(graphOutput + "-train", graphOutput + "-val", textOutput).forEach(TestJob::batches);
      for (String feed : feeds.keySet()) {
        await(
            run,
            () ->
                !feeds.get(feed).contains("dir:")
                    || Files.exists(folder.resolve(feed + "/summary.json")));
      }
    }
  }

  /** Audits one feed; overrides are of its keys. */
  Call audit(String feed, String... overrides) throws IOException {
    List<Object> words =
        new ArrayList<>(
            List.of("audit", Files.writeString(folder.resolve("one.yaml"), yaml(List.of(feed)))));
    Stream.of(overrides).forEach(override -> words.add("-Dfeeds." + feed + "." + override));
    return Call.of(words.toArray());
  }

  private String yaml(Collection<String> names) {
    return "kafka: {bootstrap.servers: '"
        + TestBroker.bootstrapServers()
        + "'}\nfeeds:\n"
        + names.stream()
            .map(name -> "  " + name + ": {" + feeds.get(name) + "}\n")
            .collect(Collectors.joining());
  }

  private void toFolder(String name, String keys) {
    feeds.put(name, keys + ", output: {dir: " + name + "}");
  }

  private static void awaitBatch(LocalRun run, BatchReader reader, Predicate<Safetensors> wanted) {
    await(
        run,
        () ->
            reader.next(Duration.ofMillis(100)).map(Safetensors::parse).filter(wanted).isPresent());
  }

  private static void await(LocalRun run, BooleanSupplier condition) {
    CompletableFuture<?> result = run.result();
    Deadline deadline = Deadline.fromNow(Duration.ofSeconds(90));
    while (!condition.getAsBoolean()) {
      assertThat(result).isNotDone();
      assertThat(deadline.hasTimeLeft()).as("the job goes on").isTrue();
      LockSupport.parkNanos(10_000_000);
    }
  }

  static void send(String topic, List<String> lines) throws Exception {
    TestJob.send(
        IntStream.range(0, lines.size())
            .mapToObj(i -> TestJob.record(topic, i % 2, null, lines.get(i)))
            .toList());
  }

  /** Times run from 0 to 500, a little out of order, and some lines are bad or blank. */
  private List<String> lines(int count, IntFunction<String> fields) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                i % 50 == 17
                    ? "{broken"
                    : i % 50 == 31
                        ? ""
                        : "{\"time\": %d, \"split\": \"%s\", %s}"
                            .formatted(
                                Math.max(0, i * 500 / count - random.nextInt(30)),
                                i % 41 == 0 ? "dev" : i % 5 < 2 ? "val" : "train",
                                fields.apply(i)))
        .toList();
  }

  private String edge(int line) {
    return "\"src\": %d, \"dst\": %d, \"relation\": \"%s\", \"op\": \"%s\", \"weight\": %d%s"
        .formatted(
            random.nextInt(8),
            random.nextInt(14),
            line % 3 == 0 ? "b" : "a",
            random.nextInt(5) == 0 ? "delete" : "add",
            line % 4,
            random.nextInt(3) == 0 ? ", \"id\": " + random.nextInt(3) : "");
  }

  private static String change(String op, int src, int time) {
    return """
    {"op": "%s", "source": {"ts_ms": %d}, "before": {"src": 2, "dst": 9}, "after": {"src": %d, "dst": 9}}\
    """
        .formatted(op, time, src);
  }

  private String sentence(int line) {
    return random
        .ints(1 + line % 8, 0, 12)
        .mapToObj(word -> "w" + word)
        .collect(Collectors.joining(" ", "\"text\": \"", "\""));
  }

  private String answer(int line) {
    return (line % 9 == 0 ? "\"source\": \"rare\", " : "")
        + (line % 3 == 0
            ? "\"input_ids\": [7, 3, %d, 9, 0], \"labels\": [-100, -100, 4, 9, 0], \"attention_mask\": [1, 1, 1, 1, 0]"
                .formatted(line)
            : "\"prompt\": \"%s\", ".formatted("q ".repeat(line % 7))
                + sentence(line).replace("\"text\"", "\"completion\""));
  }

  private String sample(int line) {
    return "\"label\": \"%s\", \"features\": [%d%s]%s%s"
        .formatted(
            List.of("cat", "cat", "cat", "dog", "unsure").get(random.nextInt(5)),
            line,
            line % 40 == 9 ? "" : line % 7 == 0 ? ", true" : ", 0.5",
            line % 2 == 0
                ? ", \"id\": \"s%d\", \"group\": %d"
                    .formatted(random.nextInt(60), random.nextInt(90))
                : "",
            line > 150 ? ", \"payload\": {\"n\": 1.50}" : "");
  }
}
