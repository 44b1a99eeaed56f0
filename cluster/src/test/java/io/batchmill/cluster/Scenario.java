package io.batchmill.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.RunnableWithException;
import org.junit.jupiter.api.AfterEach;

/** One part of the fault suite: its folder of logs and data, its processes, and its report. */
abstract class Scenario {
  /** Chooses the input, and the faults where there is a choice. */
  static final long SEED = Long.getLong("faults.seed", 1);

  final Path folder;
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private int faults;

  Scenario(String name) throws IOException {
    folder = Path.of("target/faults", name).toAbsolutePath();
    FileUtils.deleteDirectory(folder.toFile());
    Files.createDirectories(folder);
    System.out.println("Scenario " + name);
  }

  final <T extends AutoCloseable> T closedAtEnd(T part) {
    started.push(part);
    return part;
  }

  /** Runs a fault and the recovery from it. */
  final void report(Object fault, RunnableWithException strikeAndRecover) throws Exception {
    long start = System.nanoTime();
    System.out.printf("Fault %d: %s%n", ++faults, fault);
    strikeAndRecover.run();
    System.out.printf("  over after %d s%n", (System.nanoTime() - start) / 1_000_000_000);
  }

  @AfterEach
  final void endProcesses() {
    IOUtils.closeAllQuietly(started);
  }
}
