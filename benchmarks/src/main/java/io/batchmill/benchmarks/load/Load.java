package io.batchmill.benchmarks.load;

import io.batchmill.benchmarks.BrokerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;

/** Runs one scenario of scripts/load, by name. */
public final class Load {
  private Load() {}

  public static void main(String[] args) throws Exception {
    // Threads of a job that has failed must not keep the process alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    Path folder = Files.createTempDirectory("batchmill-load");
    try (BrokerProcess broker = new BrokerProcess()) {
      BackfillScenarios backfills = new BackfillScenarios(broker, folder);
      switch (args[0]) {
        case "window" -> backfills.oneWindow();
        case "file" -> backfills.largeFile();
        case "lag" -> backfills.laggingPartition();
        case "hub" -> backfills.hub();
        case "stall" -> backfills.stalledOutput();
        case "seconds" -> backfills.windowPerSecond();
        case "tenfold" -> backfills.tenfold();
        case "soak" -> new SoakScenario(broker).run(folder);
        default -> throw new IllegalArgumentException("there is no scenario " + args[0]);
      }
    } finally {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
    System.exit(0);
  }
}
