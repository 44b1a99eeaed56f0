package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.jobs.cli.Main;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The command line in a process of its own, with the logging that users get. */
record CliProcess(Process process, Path log) implements AutoCloseable {
  static CliProcess start(Path folder, Object... args) throws IOException {
    return start(List.of(), folder, args);
  }

  static CliProcess start(List<String> jvmFlags, Path folder, Object... args) throws IOException {
    List<String> line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@../jobs/jvm.args",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
                "-Dlog4j.configurationFile=src/main/resources/log4j2.properties",
                "-cp",
                System.getProperty("java.class.path")));
    line.addAll(jvmFlags);
    line.add(Main.class.getName());
    Stream.of(args).map(Object::toString).forEach(line::add);
    Path log = Files.createTempFile(folder, "run-", ".log");
    return new CliProcess(
        new ProcessBuilder(line).redirectErrorStream(true).redirectOutput(log.toFile()).start(),
        log);
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  /** Waits while the process lives. */
  void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(process.isAlive()).as("is running; it said: %s", output()).isTrue();
      Thread.sleep(20);
    }
  }

  /** Waits until all tasks of a {@code run} command's job run, and returns the job's id. */
  String awaitRunning() throws Exception {
    await(() -> output().contains("Ctrl-C stops"));
    await(
        () -> {
          JsonNode tasks = web("/jobs/overview").findPath("tasks");
          return tasks.path("running").asInt() == Math.max(1, tasks.path("total").asInt());
        });
    return web("/jobs/overview").findPath("jid").asText();
  }

  /** What Flink's UI gets from a path of the REST interface. */
  JsonNode web(String path) throws IOException {
    String address = output().replaceFirst("(?s).*UI is at (http://127.0.0.1:\\d+).*", "$1");
    try (InputStream in = URI.create(address + path).toURL().openStream()) {
      return new ObjectMapper().readTree(in);
    }
  }

  /** Sends SIGTERM, which acts as Ctrl-C does: a build in the background ignores SIGINT. */
  int interrupt() throws InterruptedException {
    process.destroy();
    return process.waitFor();
  }

  /** Ends it as kill -9 does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
