package io.batchmill.archive;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Unpacks the archive outside the checkout, and calls its launcher through a link. */
class ArchiveIT {
  @TempDir static Path folder;

  @BeforeAll
  static void unpack() throws Exception {
    call("unzip", "-q", Path.of("target/batchmill.zip").toAbsolutePath().toString(), "-d", "a b");
    Files.createSymbolicLink(folder.resolve("link"), Path.of("a b/batchmill/batchmill"));
  }

  @Test
  void runsTheDemo() throws Exception {
    assertThat(call("./link", "demo")).containsPattern("(?s)Totals:.*edges.*sentences");
  }

  @Test
  void runsAJobFile() throws Exception {
    Files.writeString(folder.resolve("edges.csv"), "src,dst\n1,2\n2,3\n3,1\n");
    Files.writeString(
        folder.resolve("job.yaml"),
        "feeds: {g: {kind: graph, input: {file: edges.csv}, output: {dir: out}, fanouts: [2]}}");
    call("./link", "run", "job.yaml");
    assertThat(folder.resolve("out/train/000000000.safetensors")).isNotEmptyFile();
    assertThat(folder.resolve("out/summary.json")).content().contains("\"accepted\" : 3");

    // The run has left a class-data archive. A damaged one must go unnoticed.
    File[] cached = folder.resolve("a b/cache/batchmill").toFile().listFiles();
    assertThat(cached).singleElement().matches(file -> file.length() > 0);
    String help = call("./link", "--help");
    Files.delete(cached[0].toPath());
    Files.writeString(cached[0].toPath(), "junk");
    assertThat(call("./link", "--help")).startsWith("Usage").isEqualTo(help);
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "TORNADOVM_HOME", matches = ".+")
  void findsTornado() throws Exception {
    assertThat(call("./link", "devices")).contains("passed the self-check");
  }

  private static String call(String... command) throws Exception {
    Path log = Files.createTempFile(folder, "call-", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("XDG_CACHE_HOME", folder.resolve("a b/cache").toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    // None of these processes lives long.
    builder.environment().put("BATCHMILL_OPTS", "-XX:TieredStopAtLevel=1");
    Process process = builder.start();
    try {
      boolean succeeded = process.waitFor(5, TimeUnit.MINUTES) && process.exitValue() == 0;
      String output = Files.readString(log);
      assertThat(succeeded).as(output).isTrue();
      return output;
    } finally {
      process.destroyForcibly();
    }
  }
}
