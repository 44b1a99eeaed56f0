package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

class ClusterJarIT {
  @Test
  void hasTheClientsAndNativeLibrariesButNeitherFlinkNorTheBrokerNorCommandsNorALogger()
      throws IOException {
    try (ZipFile jar = new ZipFile(FlinkCluster.JAR.toFile())) {
      List<String> files =
          jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
      assertThat(files)
          .contains(
              "org/apache/flink/connector/kafka/sink/KafkaSink.class",
              "org/apache/kafka/clients/producer/KafkaProducer.class",
              "native/lib/tokenizers.properties");
      assertThat(files)
          .filteredOn(
              Pattern.compile(
                      "^(kafka/server|scala|org/slf4j|org/rocksdb|org/apache/logging|log4j2"
                          + "|io/batchmill/(cli|broker|jobs/cli|connectors/reader)/"
                          + "|org/apache/kafka/(metadata|raft|storage)"
                          + "|org/apache/flink/(?!connector/kafka|streaming/(connectors/kafka|util/serialization/JSON)))")
                  .asPredicate())
          .isEmpty();
    }
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "TORNADOVM_HOME", matches = ".+")
  void tornadoInFlinksLibGivesTheBytesOfTheCpu(@TempDir Path folder) throws Exception {
    Random random = new Random(1);
    Files.write(
        folder.resolve("edges.csv"),
        Stream.generate(() -> random.nextInt(200) + "," + random.nextInt(200))
            .limit(2000)
            .toList());
    Path job =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            kernels: ${KERNELS}
            feeds:
              g:
                kind: graph
                input: {file: edges.csv}
                output: {dir: "${KERNELS}"}
                batch-size: 100
                fanouts: [3, 2]
                negatives: 1
            """);
    List<String> lib =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(Pattern.compile("batchmill-(core|tornado-kernels)-[^/]*jar$").asPredicate())
            .toList();
    assertThat(lib).hasSize(2);
    Command flags =
        Command.run(
            "../scripts/tornado-flags", Files.readString(Path.of("target/flink.classpath")));

    try (FlinkCluster cluster =
        FlinkCluster.session(folder, FlinkCluster.PATIENT, lib, flags.output().lines().toList())) {
      for (String kernels : List.of("cpu", "tornado")) {
        cluster
            .flink(
                Map.of("KERNELS", kernels),
                List.of("run", "-p", "2", FlinkCluster.JAR.toString(), job.toString()))
            .find("(has finished)");
      }
    }
    for (int step = 0; step < 20; step++) {
      String batch = "train/%09d.safetensors".formatted(step);
      assertThat(folder.resolve("tornado/" + batch))
          .hasSameBinaryContentAs(folder.resolve("cpu/" + batch));
    }
  }
}
