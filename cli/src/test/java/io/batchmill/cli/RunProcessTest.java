package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code run} shows and how it ends, in a process of its own. */
@Tag("integration")
class RunProcessTest {
  @TempDir Path folder;

  private Path job(long edges, String keys) throws IOException {
    Files.write(
        folder.resolve("edges.csv"),
        LongStream.range(0, edges).mapToObj(i -> i + "," + i * 7919 % 1_000_003).toList());
    return Files.writeString(
        folder.resolve("job.yaml"),
        """
        flink: {rest.bind-port: 0}
        feeds:
          g: {kind: graph, input: {file: edges.csv}, output: {dir: out}, %s}
        """
            .formatted(keys));
  }

  @Test
  void aLongRunShowsProgressAndCtrlCPrintsTheCounts() throws Exception {
    Path job = job(20_000, "fanouts: [2], epochs: 10000, batch-size: 20000, negatives: 5");
    try (CliProcess run =
        CliProcess.start(List.of("-Dbatchmill.terminal=true"), folder, "run", job)) {
      run.await(
          () -> run.output().matches("(?s).*batching \\d+%: 20,000 records[^\r]*\\), [1-9].*"));
      assertThat(run.interrupt()).isEqualTo(143);
      assertThat(run.output())
          .containsPattern("\r\033\\[JStopped.*\ng: read 20,000, .* batches [1-9]")
          .doesNotContain("kernels", "error", "\tat ");
    }
    assertThat(folder.resolve("tmp")).isEmptyDirectory();
    assertThat(folder.resolve("out/.staging/lock")).doesNotExist();
  }

  @Test
  void aFullHeapEndsTheRunAtOnceWithAdvice() throws Exception {
    Path job = job(1_500_000, "negatives: 1");
    try (CliProcess run =
        CliProcess.start(List.of("-Xmx64m", "-XX:MaxDirectMemorySize=256m"), folder, "run", job)) {
      assertThat(run.process().waitFor()).as(run.output()).isEqualTo(1);
      assertThat(run.output())
          .contains(
              "error: out of memory", "BATCHMILL_OPTS=-Xmx1g", "g keeps there its whole input")
          .doesNotContain("a task failed", "Exception", "\tat ");
    }
  }

  @Test
  void aRunDoesNotOutliveItsTaskManager() throws Exception {
    String fatal = "flink.taskmanager.registration.timeout=1ms";
    try (CliProcess run = CliProcess.start(folder, "run", job(1, "epochs: 1"), "-D", fatal)) {
      assertThat(run.process().waitFor()).as(run.output()).isEqualTo(1);
      assertThat(run.output()).contains("error: Flink has stopped: Could not register");
    }
  }
}
