package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.counts.Counts;
import io.batchmill.jobs.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressLineTest {
  @TempDir Path folder;

  private ProgressLine line(String input) throws IOException {
    Files.writeString(folder.resolve("edges.csv"), "1,2\n".repeat(1000));
    Path job =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            kafka: {bootstrap.servers: "127.0.0.1:9092"}
            feeds: {g: {kind: graph, input: %s, output: {dir: out}, epochs: 2}}
            """
                .formatted(input));
    return new ProgressLine(Job.load(job, List.of()).feeds());
  }

  private static String at(ProgressLine line, long second, long records, long batches) {
    return line.next(
        Duration.ofSeconds(second),
        Map.of(
            "g/" + Counts.READ, records,
            "g/" + Counts.ACCEPTED, records,
            "g/" + Counts.FILE_BYTES, 4 * records,
            "g/" + Counts.BATCHES, batches,
            "g/" + Counts.BATCHED, 100 * batches));
  }

  @Test
  void filesAreReadAndThenBatched() throws IOException {
    ProgressLine line = line("{file: edges.csv}");
    assertThat(line.next(Duration.ZERO, Map.of()))
        .isEqualTo("0:00 reading 0%: 0 records (0/s), 0 batches (0/s)");
    assertThat(at(line, 1, 200, 0))
        .as("restored counts are no rate")
        .isEqualTo("0:01 reading 20%: 200 records (0/s), 0 batches (0/s)");
    assertThat(at(line, 5, 600, 0))
        .isEqualTo("0:05 reading 60%: 600 records (100/s), 0 batches (0/s)");
    assertThat(at(line, 60, 1000, 5)).startsWith("1:00 batching 25%: 1,000 records");
    assertThat(at(line, 70, 1000, 20))
        .isEqualTo("1:10 batching 99%: 1,000 records (0/s), 20 batches (1.5/s)");
  }

  @Test
  void aTopicHasNoShare() throws IOException {
    assertThat(at(line("{topic: edges}"), 3, 10, 2))
        .isEqualTo("0:03 10 records (0/s), 2 batches (0/s)");
  }
}
