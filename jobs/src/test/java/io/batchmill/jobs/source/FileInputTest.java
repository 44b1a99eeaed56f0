package io.batchmill.jobs.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.feed.Tally;
import io.batchmill.jobs.job.Job;
import io.batchmill.operators.settings.Section;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** Files as a job's source reads them, without Flink. */
class FileInputTest {
  @TempDir Path folder;
  private final Tally total = new Tally();

  private Input input(String keys) {
    Map<?, ?> job = new Yaml().load("{feeds: {f: {output: {dir: out}, " + keys + "}}}");
    return Job.read("job", new Section(job), folder).feeds().get(0).input();
  }

  /** Starts a reader as a resumed job does, and stops it after some fetches. */
  private void fetch(Input input, List<Partition> partitions, int fetches) throws IOException {
    Admission admission = new Admission(input, true);
    admission.sendTo(intake -> intake.tally().counts().forEach(total::add));
    try (Fetcher fetcher = input.newFetcher(admission)) {
      partitions.stream().filter(file -> !file.ended).forEach(fetcher::add);
      for (int i = 0; i < fetches && fetcher.fetch(); i++) {
        admission.flush();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"edges.csv", "edges.csv.gz"})
  void eachByteOnDiskIsCountedOnceAcrossResumes(String name) throws IOException {
    StringBuilder edges = new StringBuilder();
    new Random(1).ints(100_000).forEach(id -> edges.append(id).append(",1\n"));
    Path file = folder.resolve(name);
    try (OutputStream stored = Files.newOutputStream(file);
        OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(stored) : stored) {
      out.write(edges.toString().getBytes(UTF_8));
    }
    Input input = input("kind: graph, input: {file: " + name + "}");
    List<Partition> partitions = input.partitionsAtStart();
    fetch(input, partitions, 2);
    assertThat(total.get(Tally.FILE_BYTES) / (double) Files.size(file)).isBetween(0.6, 0.8);
    fetch(input, partitions, 1);
    fetch(input, partitions, 3);
    fetch(input, partitions, Integer.MAX_VALUE);
    assertThat(total.get(Tally.READ)).isEqualTo(100_000);
    assertThat(total.get(Tally.FILE_BYTES)).isEqualTo(Files.size(file));
  }
}
