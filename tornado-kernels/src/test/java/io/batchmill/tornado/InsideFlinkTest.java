package io.batchmill.tornado;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.cli.demo.DemoData;
import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A whole job on the device, in Flink, against the same job on the CPU. */
@Tag("integration")
class InsideFlinkTest {
  private static final String JOB =
      """
      flink: { rest.bind-port: 0, restart-strategy.type: none}
      feeds:
        edges:
          {kind: graph, input: {file: ../edges.jsonl}, output: {dir: edges}, fanouts: [80, 3], negatives: 1, undirected: true}
        sentences:
          {kind: text, input: {file: ../sentences.txt}, output: {dir: sentences}, batch-size: 100, labels: shifted, layout: TN}
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theBytesAreThoseOfTheCpu(int parallelism) throws Exception {
    Files.write(folder.resolve("edges.jsonl"), DemoData.edges(1).limit(30_000).toList());
    Files.write(folder.resolve("sentences.txt"), DemoData.sentences(1).limit(3_000).toList());
    Map<Path, UUID> expected = run("cpu", parallelism);
    assertThat(expected).hasSizeGreaterThan(59 + 30);
    assertThat(run("tornado", parallelism)).isEqualTo(expected);
  }

  /** The digest of each file that the job wrote. */
  private Map<Path, UUID> run(String kernels, int parallelism) throws Exception {
    Path own = Files.createDirectory(folder.resolve(kernels));
    Path job = Files.writeString(own.resolve("job.yaml"), JOB);
    try (LocalRun run =
        LocalRun.start(
            Job.load(
                job, List.of("kernels=" + kernels, "flink.parallelism.default=" + parallelism)))) {
      run.result().get(5, TimeUnit.MINUTES);
    }
    Map<Path, UUID> digests = new TreeMap<>();
    try (Stream<Path> files = Files.walk(own)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        digests.put(own.relativize(file), UUID.nameUUIDFromBytes(Files.readAllBytes(file)));
      }
    }
    return digests;
  }
}
