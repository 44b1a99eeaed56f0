package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.testing.TestJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that resumes from a checkpoint, after something has happened to its files. */
@Tag("integration")
class ChangedFilesTest {
  private static final String JOB =
      """
      state-dir: state
      feeds:
        lines: {kind: text, input: {file: in}, output: {dir: out}, batch-size: 1, epochs: 1000000}
      """;

  @TempDir Path folder;

  @Test
  void otherFilesAreRefusedAndTheSameOnesResume() throws Exception {
    Path in = Files.createDirectory(folder.resolve("in"));
    Path file = Files.writeString(in.resolve("a.txt"), "to be\n");
    try (LocalRun run = TestJob.start(folder, JOB)) {
      while (!Files.exists(folder.resolve("out/train/000000000.safetensors"))) {
        assertThat(run.result()).isNotDone();
        Thread.sleep(20);
      }
    }

    FileTime modified = Files.getLastModifiedTime(file);
    Files.setLastModifiedTime(Files.writeString(file, "or no\n"), modified);
    assertThatThrownBy(
            () ->
                TestJob.run(
                    folder,
                    JOB,
                    "flink.restart-strategy.type=fixed-delay",
                    "flink.restart-strategy.fixed-delay.attempts=1000"))
        .hasStackTraceContaining(file + " has changed");

    Files.writeString(file, "to be\n");
    Path train = folder.resolve("out/train");
    int before = train.toFile().list().length;
    try (LocalRun run = TestJob.start(folder, JOB)) {
      while (train.toFile().list().length == before) {
        assertThat(run.result()).isNotDone();
        Thread.sleep(20);
      }
    }
  }
}
