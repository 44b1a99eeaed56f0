package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.cli.demo.DemoData;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Disturbed runs must put out the bytes of an undisturbed one. */
@Tag("integration")
class RecoveryTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String[] RESTARTING = {
    "flink.restart-strategy.type=fixed-delay",
    "flink.restart-strategy.fixed-delay.attempts=20",
    "flink.restart-strategy.fixed-delay.delay=100ms",
    "flink.parallelism.default=2"
  };
  private static final String LARGE_WINDOW =
      """
      state-dir: state
      feeds:
        edges:
          kind: graph
          input: {file: ../edges.jsonl}
          output: {dir: out}
          fanouts: [3, 2]
          negatives: 1
          batch-size: 500
          epochs: 20
      """;
  private static final String STREAM =
      """
      feeds:
        edges:
          kind: graph
          input: {topic: %1$s, until: %4$s}
          output: {topic: %3$s-edges, partitions: 2}
          window: 1 s
          out-of-order: 0 s
          idle: off
          fanouts: [3, 2]
          negatives: 1
          node-ids: dense
          batch-size: 100
        text:
          kind: text
          input: {topic: %2$s, until: %4$s, format: text}
          output: {topic: %3$s-text}
          window: 1 s
          out-of-order: 0 s
          idle: off
          batch-size: 100
          remainder: carry
      """;

  @TempDir Path folder;

  private int killed;

  private void killTaskManager(LocalRun run) throws Exception {
    run.cluster().terminateTaskManager(killed++).get();
    run.cluster().startTaskManager();
  }

  @Test
  void aLargeWindowIsPublishedOverManyCheckpointsAndSurvivesAFailureAndARescale() throws Exception {
    Files.write(folder.resolve("edges.jsonl"), DemoData.edges(1).limit(50_000).toList());
    TestJob.run(folder.resolve("calm"), LARGE_WINDOW);
    List<byte[]> expected = TestJob.batches(folder.resolve("calm/out/train"));

    Path troubled = folder.resolve("troubled");
    Path train = troubled.resolve("out/train");
    try (LocalRun run = TestJob.start(troubled, LARGE_WINDOW, RESTARTING)) {
      awaitMore(train, 0);
      killTaskManager(run);
      // A checkpoint can complete only once the job runs again.
      awaitCheckpoint(run);
      awaitMore(train, count(train));
    }
    assertThat(count(train)).as("the window was still being published").isLessThan(expected.size());
    for (String changed : List.of("batch-size=400", "undirected=true", "fanouts=[3, 2, 1]")) {
      assertThatThrownBy(() -> TestJob.run(troubled, LARGE_WINDOW, "feeds.edges." + changed))
          .hasStackTraceContaining(
              "feeds.edges." + changed.substring(0, changed.indexOf('=')) + ": ");
    }
    Map<String, Object> counts =
        TestJob.run(
            troubled,
            LARGE_WINDOW,
            "flink.parallelism.default=3",
            "feeds.edges.idle=1s",
            "feeds.edges.undirected=no");

    assertThat(TestJob.digests(TestJob.batches(train)))
        .hasSize(2000)
        .isEqualTo(TestJob.digests(expected));
    assertThat(counts).containsEntry("edges/read", 50_000L).containsEntry("edges/batches", 2000L);
    assertThat(troubled.resolve("out/summary.json"))
        .hasSameBinaryContentAs(folder.resolve("calm/out/summary.json"));
  }

  private static void awaitCheckpoint(LocalRun run) throws Exception {
    while (run.cluster()
            .triggerCheckpoint(run.id())
            .handle((path, failure) -> failure != null)
            .get()
        && !run.result().isDone()) {
      Thread.sleep(50);
    }
  }

  private static void awaitMore(Path batches, long than) throws Exception {
    while (count(batches) <= than) {
      Thread.sleep(10);
    }
  }

  private static long count(Path batches) throws IOException {
    try (Stream<Path> files = Files.list(batches)) {
      return files.count();
    }
  }

  @Test
  void failuresInTheMiddleOfAStreamLoseAndRepeatNothing() throws Exception {
    String edges = TestBroker.newTopic("edges", 2);
    String sentences = TestBroker.newTopic("sentences", 2);
    String troubled = TestBroker.unusedName("troubled");
    Iterator<String> edgeData = DemoData.edges(2).iterator();
    Iterator<String> textData = DemoData.sentences(2).iterator();
    long start = System.currentTimeMillis() / 1000 * 1000 - 100_000;
    List<byte[]> graph = new ArrayList<>();
    List<byte[]> text = new ArrayList<>();
    try (LocalRun run =
            TestJob.start(
                folder, STREAM.formatted(edges, sentences, troubled, "never"), RESTARTING);
        BatchReader graphReader = BatchReader.ofTopic(TestBroker.kafka(), troubled + "-edges");
        BatchReader textReader = BatchReader.ofTopic(TestBroker.kafka(), troubled + "-text")) {
      // Each part ends in the middle of a window, which the failure then finds open.
      for (int part = 0; part < 3; part++) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 4_300 * part; i < 4_300 * (part + 1); i++) {
          records.add(TestJob.record(edges, i % 2, start + i, edgeData.next()));
          records.add(TestJob.record(sentences, i % 2, start + i, textData.next()));
        }
        TestJob.send(records.subList(0, 6_000));
        readUpTo(graphReader, graph, 40 * part + 10);
        TestJob.send(records.subList(6_000, records.size()));
        if (part < 2) {
          killTaskManager(run);
        }
      }
      readUpTo(graphReader, graph, 120);
      readUpTo(textReader, text, 120);
      assertThat(run.cluster().getArchivedExecutionGraph(run.id()).get().getAllExecutionVertices())
          .allMatch(task -> task.getCurrentExecutionAttempt().getAttemptNumber() >= 2);
    }

    String calm = TestBroker.unusedName("calm");
    TestJob.run(folder, STREAM.formatted(edges, sentences, calm, "end"));
    assertThat(TestJob.digests(graph))
        .isEqualTo(TestJob.digests(TestJob.batches(calm + "-edges").subList(0, 120)));
    assertThat(TestJob.digests(text))
        .isEqualTo(TestJob.digests(TestJob.batches(calm + "-text").subList(0, 120)));
    assertThat(TestJob.jsonRecords(troubled + "-edges-dictionary"))
        .doesNotHaveDuplicates()
        .hasSizeGreaterThan(1900)
        .isSubsetOf(TestJob.jsonRecords(calm + "-edges-dictionary"));
  }

  private static void readUpTo(BatchReader reader, List<byte[]> batches, int count) {
    while (batches.size() < count) {
      batches.add(reader.next(PATIENCE).orElseThrow());
    }
  }
}
