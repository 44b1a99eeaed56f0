package io.batchmill.jobs.job;

import static java.util.stream.Collectors.joining;

import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the feeds of golden/job.yaml, and compares their output with that of the first release. */
@Tag("integration")
class GoldenTest {
  private static final Path GOLDEN = Path.of("src/test/resources/golden");

  @TempDir static Path folder;
  private static List<Path> outputs;

  @BeforeAll
  static void runTheFeeds() throws Exception {
    FileUtils.copyDirectory(GOLDEN.toFile(), folder.toFile());
    // Enough rows for several blocks. The algorithm of Random is part of Java's specification.
    Random random = new Random(1);
    Files.writeString(
        folder.resolve("large.csv"),
        Stream.generate(() -> random.nextInt(9000) + "," + random.nextInt(1 + random.nextInt(9000)))
            .limit(70_000)
            .collect(joining("\n", "src,dst\n", "\n")));
    TestJob.run(
        folder,
        Files.readString(GOLDEN.resolve("job.yaml")),
        "flink.state.backend.type=hashmap",
        "flink.execution.checkpointing.interval=1s");
    outputs = GoldenValues.folders(folder.resolve("out"));
  }

  @Test
  void splitsIdsAndOrderNeverChange() throws IOException {
    GoldenValues fixed = new GoldenValues(GOLDEN.resolve("fixed.txt"));
    for (Path output : outputs) {
      fixed.addFixed(output);
    }
    fixed.assertUnchanged();
  }

  @Test
  void wholeOutputsChangeOnlyOnPurpose() throws IOException {
    GoldenValues digests = new GoldenValues(GOLDEN.resolve("digests.txt"));
    for (Path output : outputs) {
      digests.addWhole(output);
    }
    digests.assertUnchanged();
  }
}
