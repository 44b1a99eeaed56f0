package io.batchmill.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a class in a JVM of its own, for tests that change how TornadoVM or its driver starts. */
public final class ChildJvm {
  public static final List<String> FLAGS = ManagementFactory.getRuntimeMXBean().getInputArguments();

  private ChildJvm() {}

  public static ProcessBuilder of(List<String> flags, Class<?> main) {
    return of(flags, System.getProperty("java.class.path"), main);
  }

  static ProcessBuilder of(List<String> flags, String classPath, Class<?> main) {
    List<String> command = new ArrayList<>(flags);
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", classPath, main.getName()));
    return new ProcessBuilder(command);
  }

  /** Returns what a process printed, which must succeed. */
  public static String run(ProcessBuilder builder) throws Exception {
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
