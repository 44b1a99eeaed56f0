package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.Call;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.SavepointFormatType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that is running while a person sends it records. */
@Tag("integration")
class LiveJobTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final long HOUR = 3_600_000;

  @Test
  void aFewEdgesComeBackWithNothingMoreSent(@TempDir Path folder) throws Exception {
    String in = TestBroker.newTopic("by-hand", 2);
    String out = TestBroker.unusedName("by-hand-batches");
    String job =
        """
        flink: {parallelism.default: 3}
        feeds:
          edges: {kind: graph, input: {topic: %s}, output: {topic: %s}, fanouts: [-1], window: 1 h, idle: 500 ms}
        """
            .formatted(in, out);
    long window = System.currentTimeMillis() / HOUR * HOUR - HOUR;
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
      // Partition 1 never gets a record, and one subtask has no partition.
      TestJob.send(
          IntStream.range(0, 10)
              .mapToObj(
                  i ->
                      TestJob.record(in, 0, window + 10_000, "{\"src\":" + (i + 1) + ",\"dst\":0}"))
              .toList());
      Safetensors first = Safetensors.parse(reader.next(PATIENCE).orElseThrow());
      assertThat(first.tensor("edge_label").size()).isEqualTo(10);
      assertThat(first.metadata())
          .containsEntry("window_start", "" + window)
          .containsEntry("pane", "0");

      TestJob.send(
          List.of(
              TestJob.record(in, 0, window + 20_000, "{\"src\":0,\"dst\":50}"),
              TestJob.record(in, 0, window + 20_000, "{"),
              TestJob.record(in, 0, window + 20_000, null),
              TestJob.record(
                  in,
                  0,
                  window + 20_000,
                  "{\"src\":0,\"dst\":51,\"time\":\"2099-01-01T00:00:00Z\"}"),
              TestJob.record(in, 0, window + 20_000, "{\"src\":0,\"dst\":52}"),
              TestJob.record(in, 0, window - 5 * HOUR, "{\"src\":0,\"dst\":53}")));
      Safetensors second = Safetensors.parse(reader.next(PATIENCE).orElseThrow());
      assertThat(second.metadata())
          .containsEntry("window_start", "" + window)
          .containsEntry("pane", "1")
          .containsEntry("step", "1");
      assertThat(second.tensor("edge_label").size()).isEqualTo(3);
      assertThat(second.tensor("num_sampled_edges").longs())
          .as("the first pane's edges are in the graph")
          .containsExactly(10);

      List<JsonNode> rejected = TestJob.jsonRecords(out + "-rejected");
      assertThat(rejected)
          .extracting(note -> note.get("position").asText())
          .containsExactly(in + "/0@11", in + "/0@13");
      assertThat(rejected.get(0).get("record").asText()).isEqualTo("{");
      assertThat(rejected.get(0).get("reason").asText()).contains("JSON");
      assertThat(rejected.get(1).get("reason").asText()).contains("max-ahead");

      run.cluster()
          .stopWithSavepoint(run.id(), folder.toString(), true, SavepointFormatType.NATIVE)
          .get();
      assertThat(run.result().get())
          .containsAllEntriesOf(
              Map.of(
                  "edges/read",
                  16L,
                  "edges/accepted",
                  13L,
                  "edges/skipped",
                  1L,
                  "edges/rejected",
                  2L,
                  "edges/late",
                  1L,
                  "edges/batches",
                  2L));
      assertThat(reader.next(Duration.ofMillis(500))).isEmpty();
      assertThat(reader.ended()).as("a stop is no end").isFalse();
    }
  }

  @Test
  void afterSilenceABurstIsNotLateAndJunkHoldsNothingUp(@TempDir Path folder) throws Exception {
    String in = TestBroker.newTopic("burst", 3);
    String out = TestBroker.unusedName("burst-batches");
    String job =
        "feeds: {edges: {kind: graph, input: {topic: %s}, output: {topic: %s}, window: 1 s, out-of-order: 0 s, idle: 4 s}}"
            .formatted(in, out);
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
      TestJob.send(List.of(TestJob.record(in, 0, null, "{\"src\":1,\"dst\":2,\"time\":0}")));
      Optional<byte[]> first = Optional.empty();
      while (first.isEmpty()) {
        TestJob.send(List.of(TestJob.record(in, 2, null, "junk")));
        first = reader.next(Duration.ofMillis(300));
      }

      TestJob.send(List.of(TestJob.record(in, 0, null, "{\"src\":3,\"dst\":4,\"time\":9000}")));
      Thread.sleep(200);
      TestJob.send(List.of(TestJob.record(in, 1, null, "{\"src\":5,\"dst\":6,\"time\":2000}")));
      assertThat(Safetensors.parse(reader.next(PATIENCE).orElseThrow()).metadata("window_start"))
          .isEqualTo("2000");
      assertThat(run.result()).isNotDone();
    }
  }

  @Test
  void aTopicThatIsMadeLaterIsFound(@TempDir Path folder) throws Exception {
    String in = TestBroker.unusedName("later");
    String out = TestBroker.unusedName("later-batches");
    String job =
        "feeds: {lines: {kind: text, input: {topic: %s, format: text}, output: {topic: %s}, idle: 500 ms, remainder: carry}}"
            .formatted(in, out);
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
      Path lines = Files.writeString(folder.resolve("lines.txt"), "to be or not\n");
      assertThat(
              Call.of(
                      "publish",
                      lines.toString(),
                      "--topic",
                      in,
                      "--bootstrap-server",
                      TestBroker.bootstrapServers())
                  .status())
          .isZero();
      assertThat(Safetensors.parse(reader.next(PATIENCE).orElseThrow()).tensor("input_ids").longs())
          .containsExactly(2, 3, 4, 5);
      assertThat(run.result()).isNotDone();
    }
  }
}
