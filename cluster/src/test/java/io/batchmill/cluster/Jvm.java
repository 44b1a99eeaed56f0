package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A Java process that the test starts, disturbs and starts again. Its output goes to one log. */
final class Jvm implements AutoCloseable {
  static final String BATCHMILL = "io.batchmill.jobs.cli.Main";

  /** Makes a process log to its output, at the level of the property {@code log.level}. */
  static final String LOGGING =
      "-Dlog4j.configurationFile=src/test/resources/process-log4j2.properties";

  private final Path log;
  private final ProcessBuilder command;
  private volatile Process process;

  Jvm(Path log, String classPath, Map<String, String> environment, List<String> arguments)
      throws IOException {
    this.log = log;
    List<String> line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@../jobs/jvm.args",
                // Several of these share a few cores, and none lives long.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx1g",
                "-Djava.io.tmpdir=" + Files.createDirectories(log.resolveSibling("tmp")),
                "-cp",
                classPath));
    line.addAll(arguments);
    command =
        new ProcessBuilder(line)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    command.environment().putAll(environment);
    process = command.start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** With the class path of the command line, which has the broker on it. */
  static Jvm withAllLibraries(Path log, Map<String, String> environment, List<String> arguments)
      throws IOException {
    return new Jvm(log, System.getProperty("java.class.path"), environment, arguments);
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Waits for its end, and returns its exit status. */
  int awaitExit() throws Exception {
    Await.until("the process of " + log + " ends", () -> !isAlive());
    return process.exitValue();
  }

  void awaitSuccess() throws Exception {
    assertThat(awaitExit()).as("the exit status; see " + log).isZero();
  }

  /** Starts it again after its end. */
  void start() throws IOException {
    process = command.start();
  }

  /** Ends it as kill -9 does, and starts it again. */
  void crash() throws IOException {
    close();
    start();
  }

  /** Lets it shut down in order, and starts it again. */
  void restart() throws IOException, InterruptedException {
    process.destroy();
    process.waitFor(1, TimeUnit.MINUTES);
    crash();
  }

  void pause(int seconds) throws IOException, InterruptedException {
    signal("STOP");
    TimeUnit.SECONDS.sleep(seconds);
    signal("CONT");
  }

  private void signal(String name) throws IOException, InterruptedException {
    if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor()
        != 0) {
      throw new IOException("cannot send " + name + " to process " + process.pid());
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
