package io.batchmill.jobs.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Moves the first release's copies of several graphs into the graph store. */
@Tag("integration")
class ImportedGraphsTest {
  private static final Path STORED = Path.of("src/test/resources/format-1/graphs");
  private static final String TOPIC = "graphs";
  private static final int ROWS_BEFORE_RESTART = 130;
  private static final List<String> COPIES =
      List.of(
          "half-typed/negatives",
          "half-typed/negative-ids",
          "half-typed/hop-2",
          "half-typed/hop-3",
          "half-earlier/negatives",
          "half-temporal/negatives",
          "half-temporal/negative-ids",
          "no-hops/negatives");

  @TempDir Path folder;

  @Test
  void theFeedsGoOnAtOtherParallelismsAndDropTheirCopies() throws Exception {
    StoredState.unzip(STORED.resolve("state.zip"), folder);
    List<String> input = Files.readAllLines(STORED.resolve("edges.jsonl"));
    ResumedFeeds feeds = new ResumedFeeds(folder, STORED.resolve("job.yaml"), input);
    for (String uid : COPIES) {
      assertThat(keyedState(uid)).as(uid).contains("segment/");
    }

    TestBroker.createTopic(TOPIC, 1);
    send(input.subList(0, ROWS_BEFORE_RESTART));
    runUpTo(ROWS_BEFORE_RESTART, 3, feeds);
    for (String uid : COPIES) {
      assertThat(keyedState(uid)).as(uid).doesNotContain("segment/", "updates/");
    }
    send(input.subList(ROWS_BEFORE_RESTART, input.size()));
    runUpTo(input.size(), 1, feeds);
    feeds.assertGraphsFitTheModel(true);
  }

  private static void send(List<String> rows) throws Exception {
    TestJob.send(rows.stream().map(row -> TestJob.record(TOPIC, 0, null, row)).toList());
  }

  private void runUpTo(int rows, int parallelism, ResumedFeeds feeds) throws Exception {
    try (LocalRun run =
        TestJob.start(
            folder,
            Files.readString(STORED.resolve("job.yaml")),
            "flink.state.backend.type=hashmap",
            "flink.parallelism.default=" + parallelism)) {
      feeds.awaitBatches(run, rows);
      assertThat(run.stopWithSavepoint()).isTrue();
    }
  }

  /**
   * An operator's bytes in the latest savepoint, in which the names of its entries are readable.
   */
  private String keyedState(String uid) throws IOException {
    Path savepoint;
    try (StateFolder state = new StateFolder(folder.resolve("state"))) {
      savepoint = state.latestCheckpoint().orElseThrow();
    }
    CheckpointMetadata metadata;
    try (var in = new DataInputStream(Files.newInputStream(savepoint.resolve("_metadata")))) {
      metadata =
          Checkpoints.loadCheckpointMetadata(
              in, getClass().getClassLoader(), StateFolder.forFlink(savepoint));
    }
    OperatorID id = new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(uid));
    OperatorState operator =
        metadata.getOperatorStates().stream()
            .filter(state -> state.getOperatorID().equals(id))
            .findAny()
            .orElseThrow();
    StringBuilder bytes = new StringBuilder();
    for (OperatorSubtaskState subtask : operator.getStates()) {
      for (KeyedStateHandle handle : subtask.getManagedKeyedState()) {
        try (InputStream in = ((KeyGroupsStateHandle) handle).openInputStream()) {
          bytes.append(new String(in.readAllBytes(), ISO_8859_1));
        }
      }
    }
    return bytes.toString();
  }
}
