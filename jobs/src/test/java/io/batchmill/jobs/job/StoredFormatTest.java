package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Safetensors;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens the committed savepoint and batches of format 1, which a job left when it was stopped in
 * the middle of its third window.
 */
@Tag("integration")
class StoredFormatTest {
  private static final Path STORED = Path.of("src/test/resources/format-1");
  private static final String TOPIC = "format-1";
  private static final List<String> OUTPUTS =
      List.of("graph/train", "text/train", "labelled/train", "labelled/test");
  private static final long START = 1_700_000_000_000L;
  private static final int PER_WINDOW = 100;

  /** The last row closes the seventh window, whose first batch shows that six are complete. */
  private static final List<Row> ROWS = rows(701);

  private static final long LAST_WINDOW = START + 6_000;

  @TempDir static Path undisturbed;
  @TempDir Path folder;

  /** One record serves all three feeds. */
  private record Row(int number, int src, int dst, boolean deletes, int group, String text) {
    String json() {
      return """
      {"src":%d,"dst":%d,"op":"%s","group":%d,"text":"%s","label":"c%d","features":[%d]}\
      """
          .formatted(src, dst, deletes ? "delete" : "add", group, text, src % 3, number);
    }
  }

  /** The algorithm of Random is part of Java's specification, so these never change. */
  private static List<Row> rows(int count) {
    Random random = new Random(1);
    return IntStream.range(0, count)
        .mapToObj(
            number ->
                new Row(
                    number,
                    random.nextInt(12 + number / 40),
                    random.nextInt(12),
                    random.nextInt(6) == 0,
                    random.nextInt(150),
                    ("w" + random.nextInt(number / 8 + 1) + " ").repeat(1 + random.nextInt(8))))
        .toList();
  }

  @BeforeAll
  static void fillTheTopic() throws Exception {
    TestBroker.createTopic(TOPIC, 1);
    TestJob.send(
        ROWS.stream()
            .map(
                row -> TestJob.record(TOPIC, 0, START + row.number * 1000 / PER_WINDOW, row.json()))
            .toList());
    TestJob.run(
        undisturbed,
        jobFile(),
        Stream.of("graph", "text", "labelled")
            .map(feed -> "feeds." + feed + ".input.until=end")
            .toArray(String[]::new));
  }

  @BeforeEach
  void copyStored() throws IOException {
    copy(STORED.resolve("savepoint"), folder.resolve("savepoint"));
    copy(STORED.resolve("out"), folder.resolve("out"));
    Files.copy(STORED.resolve("job.yaml"), folder.resolve("job.yaml"));
  }

  @Test
  void theStoredBatchesHoldTheFirstTwoWindows() throws IOException {
    List<Row> rows = ROWS.subList(0, 2 * PER_WINDOW);
    for (String output : OUTPUTS) {
      List<Safetensors> batches = batches(folder, output);
      assertThat(batches).isNotEmpty().allMatch(batch -> batch.metadata("format").equals("1"));
      assertGapFree(batches);
    }
    assertTargets(batches(folder, "graph/train"), rows);
    assertSamples(rows);
    assertThat(batches(folder, "text/train"))
        .hasSize(3)
        .allSatisfy(batch -> assertThat(batch.tensor("input_ids").shape()).containsExactly(64, 8));
  }

  @Test
  void theSavepointResumesWithTheSameBytesBesideAnAddedFeed() throws Exception {
    Map<String, Integer> stored = new HashMap<>();
    for (String output : OUTPUTS) {
      stored.put(output, batches(folder, output).size());
    }
    try (LocalRun run = resume("flink.parallelism.default=2", addedFeed("out/added"))) {
      awaitWindow(run, folder, List.of("added/train"), LAST_WINDOW);
      awaitWindow(run, folder, OUTPUTS, LAST_WINDOW);
    }
    for (String output : OUTPUTS) {
      List<String> expected = digests(batches(undisturbed, output), stored.get(output));
      assertThat(digests(batches(folder, output), stored.get(output)))
          .as(output)
          .isNotEmpty()
          .isEqualTo(expected);
    }
    assertTargets(batches(folder, "added/train"), ROWS.subList(0, 6 * PER_WINDOW));
    assertThat(Files.readString(undisturbed.resolve("out/text/dictionary.jsonl")))
        .startsWith(Files.readString(folder.resolve("out/text/dictionary.jsonl")));
  }

  @Test
  void settingsThatMayChangeTakeEffectAndLoseNothing() throws Exception {
    try (LocalRun run =
        resume(
            "feeds.graph.fanouts=[1, 0]",
            "feeds.graph.negatives=2",
            "feeds.graph.batch-size=200",
            "feeds.graph.shuffle=false",
            "feeds.graph.exclude=id",
            "feeds.graph.retention=3000 ms",
            "feeds.graph.relations=discovered",
            "feeds.text.layout=TN",
            "feeds.text.tokenizer=whitespace",
            "feeds.labelled.batch-size=200",
            "feeds.labelled.splits={test: .25, train: .750}",
            "feeds.labelled.split-memory=forever")) {
      awaitWindow(run, folder, OUTPUTS, LAST_WINDOW);
    }
    for (String output : OUTPUTS) {
      assertGapFree(batches(folder, output));
    }
    List<Safetensors> graph = batches(folder, "graph/train");
    assertTargets(graph, ROWS.subList(0, 6 * PER_WINDOW));
    assertSamples(ROWS.subList(0, 6 * PER_WINDOW));
    assertThat(graph.get(graph.size() - 1).tensor("num_sampled_edges").longs()).endsWith(0);
    List<Safetensors> text = batches(folder, "text/train");
    assertThat(text.get(text.size() - 1).tensor("input_ids").shape()).containsExactly(8, 64);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          seed                         | 1
          feeds.graph.shards           | 8
          feeds.graph.fanouts          | [3]
          feeds.graph.negatives        | 0
          feeds.graph.node-ids         | dense
          feeds.graph.window           | 2 s
          feeds.graph.retention        | forever
          feeds.graph.strategy         | recent
          feeds.graph.duplicates       | last
          feeds.graph.relations        | {a: {src: b}}
          feeds.graph.edge-fields      | [weight]
          feeds.graph.input.until      | end
          feeds.graph.input.topic      | other
          feeds.graph.output.dir       | out/other
          feeds.text.buckets           | [4, 8]
          feeds.text.remainder         | drop
          feeds.text.unknown-id        | 5
          feeds.labelled.splits        | {train: 0.75, val: 0.25}
          feeds.labelled.feature-count | 2
          """)
  void aSettingThatCannotChangeIsNamed(String key, String value) {
    assertRefused(key + "=" + value, key + ": differs from the state");
    assertThat(folder.resolve("out/other")).doesNotExist();
  }

  @Test
  void anotherKindALostFeedAndAnAddedFeedOnAUsedOutputAreRefused() throws IOException {
    String text = "{kind: text, input: {topic: format-1}, output: {dir: out/graph}}";
    assertRefused("feeds.graph=" + text, "feeds.graph.kind: differs from the state");
    assertRefused("feeds={renamed: " + text + "}", "feeds.graph: is in the state but not");
    copy(folder.resolve("out/graph"), folder.resolve("used"));
    assertRefused(addedFeed("used"), "feeds.added.output.dir: ");
  }

  @Test
  void thePlannerChecksTooWhereTheClientHasNotSeenTheState() throws Exception {
    Job job =
        Job.load(
            folder.resolve("job.yaml"),
            List.of(
                "kafka.bootstrap.servers=" + TestBroker.bootstrapServers(),
                "flink.parallelism.default=1",
                "feeds.graph.undirected=true"));
    JobGraph graph = job.build(new StreamExecutionEnvironment(job.flink()), true).getJobGraph();
    graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint()));
    Configuration config = new Configuration().set(RestOptions.BIND_PORT, "0");
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config.set(RestOptions.BIND_ADDRESS, "127.0.0.1"))
                .setCommonBindAddress("127.0.0.1")
                .build())) {
      cluster.start();
      assertThatThrownBy(() -> cluster.executeJobBlocking(graph))
          .hasStackTraceContaining("feeds.graph.undirected: differs from the state");
    }
  }

  private static String addedFeed(String dir) {
    return "feeds.added={kind: graph, input: {topic: format-1}, window: 1 s, out-of-order: 0 s,"
        + (" idle: off, output: {dir: " + dir + "}}");
  }

  private void assertRefused(String override, String start) {
    assertThatThrownBy(() -> resume(override).close())
        .isInstanceOf(SettingException.class)
        .hasMessageStartingWith(start);
  }

  private String savepoint() {
    return StateFolder.forFlink(folder.resolve("savepoint"));
  }

  private LocalRun resume(String... overrides) throws Exception {
    String path = "flink.execution.state-recovery.path=" + savepoint();
    return TestJob.start(
        folder,
        jobFile(),
        Stream.concat(Stream.of(path), Stream.of(overrides)).toArray(String[]::new));
  }

  private static void assertGapFree(List<Safetensors> batches) {
    for (int step = 0; step < batches.size(); step++) {
      assertThat(batches.get(step).metadata("step")).isEqualTo("" + step);
    }
  }

  private static void assertTargets(List<Safetensors> batches, List<Row> rows) {
    assertThat(BatchRows.of(batches))
        .containsExactlyInAnyOrderElementsOf(
            rows.stream().filter(row -> !row.deletes).map(row -> row.src + ">" + row.dst).toList());
  }

  /** Each sample is in one split, and so is each group. */
  private void assertSamples(List<Row> rows) throws IOException {
    List<Row> train = samples("labelled/train");
    List<Row> test = samples("labelled/test");
    assertThat(Stream.concat(train.stream(), test.stream()))
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(train.stream().map(Row::group))
        .doesNotContainAnyElementsOf(test.stream().map(Row::group).toList());
  }

  private List<Row> samples(String output) throws IOException {
    List<Row> rows = new ArrayList<>();
    for (Safetensors batch : batches(folder, output)) {
      for (float number : batch.tensor("x").floats()) {
        rows.add(ROWS.get((int) number));
      }
    }
    return rows;
  }

  private static List<String> digests(List<Safetensors> batches, int firstStep) {
    return TestJob.digests(batches.stream().skip(firstStep).map(Safetensors::toBytes).toList());
  }

  private static long window(Safetensors batch) {
    return Long.parseLong(batch.metadata("window_start"));
  }

  private static void awaitWindow(LocalRun run, Path folder, List<String> outputs, long start)
      throws Exception {
    for (String output : outputs) {
      while (allBatches(folder, output).stream().noneMatch(batch -> window(batch) == start)) {
        assertThat(run.result().getNow(null)).as("the job's result").isNull();
        Thread.sleep(20);
      }
    }
  }

  private static List<Safetensors> batches(Path folder, String output) throws IOException {
    return allBatches(folder, output).stream()
        .filter(batch -> window(batch) < LAST_WINDOW)
        .toList();
  }

  private static List<Safetensors> allBatches(Path folder, String output) throws IOException {
    List<Safetensors> batches = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder.resolve("out").resolve(output))) {
      for (Path file : files.sorted().toList()) {
        batches.add(Safetensors.parse(Files.readAllBytes(file)));
      }
    }
    return batches;
  }

  private static String jobFile() throws IOException {
    return Files.readString(STORED.resolve("job.yaml"));
  }

  private static void copy(Path from, Path to) throws IOException {
    FileUtils.copyDirectory(from.toFile(), to.toFile());
  }
}
