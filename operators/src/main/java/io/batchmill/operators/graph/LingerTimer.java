package io.batchmill.operators.graph;

import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;

/** Bounds how long a batch waits for others to share its call of a device. */
final class LingerTimer {
  private static final long MILLIS = 5;

  private final ProcessingTimeService time;
  private final Runnable stopWaiting;
  private boolean isRunning;

  LingerTimer(ProcessingTimeService time, Runnable stopWaiting) {
    this.time = time;
    this.stopWaiting = stopWaiting;
  }

  /** Starts the timer, unless an earlier batch has. */
  void start() {
    if (!isRunning) {
      isRunning = true;
      var unused =
          time.registerTimer(
              time.getCurrentProcessingTime() + MILLIS,
              now -> {
                isRunning = false;
                stopWaiting.run();
              });
    }
  }
}
