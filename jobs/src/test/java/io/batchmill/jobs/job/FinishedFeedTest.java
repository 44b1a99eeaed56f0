package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.testing.TestJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.runtime.execution.ExecutionState;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A graph feed is wired differently for one subtask, which no savepoint may notice. */
@Tag("integration")
class FinishedFeedTest {
  private static final String JOB =
      """
      state-dir: state
      feeds:
        short: {kind: graph, input: {file: edges.csv}, output: {dir: short}, fanouts: [2, 2], negatives: 1}
        long:
          {kind: graph, input: {file: edges.csv}, output: {dir: long}, fanouts: [2, 2], negatives: 1,
           epochs: 1000000}
      """;

  @TempDir Path folder;

  /** Without steps, a feed has only operators that the first release had too. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobWithAFinishedFeedIsRescaledBothWays(boolean startsWithoutSteps) throws Exception {
    String job =
        startsWithoutSteps
            ? JOB.replace("short}, fanouts: [2, 2], negatives: 1", "short}, fanouts: []")
            : JOB;
    Files.writeString(folder.resolve("edges.csv"), "src,dst\n1,2\n2,3\n3,4\n4,5\n");
    for (int parallelism : List.of(1, 2, 1)) {
      int before = steps();
      try (LocalRun run = TestJob.start(folder, job, "flink.parallelism.default=" + parallelism)) {
        while (steps() == before || !hasFinished(run, "short")) {
          assertThat(run.result().getNow(null)).as("the job's result").isNull();
          Thread.sleep(20);
        }
        assertThat(run.stopWithSavepoint()).isTrue();
      }
      job = JOB;
    }
    assertThat(TestJob.batches(folder.resolve("short/train"))).hasSize(1);
    assertThat(folder.resolve("long/train/%09d.safetensors".formatted(steps() - 1))).exists();
  }

  private int steps() {
    String[] files = folder.resolve("long/train").toFile().list();
    return files == null ? 0 : files.length;
  }

  private static boolean hasFinished(LocalRun run, String feed) throws Exception {
    return run.cluster().getExecutionGraph(run.id()).get().getAllVertices().values().stream()
        .filter(vertex -> vertex.getName().contains(feed + ": "))
        .allMatch(vertex -> vertex.getAggregateState() == ExecutionState.FINISHED);
  }
}
