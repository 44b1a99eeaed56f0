package io.batchmill.cluster;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for conditions, with a patience that only a real stall exhausts. */
final class Await {
  static final Duration PATIENCE = Duration.ofMinutes(5);

  private Await() {}

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "waited in vain until " + what + "; see the logs in target/faults");
      }
      Thread.sleep(400);
    }
  }
}
