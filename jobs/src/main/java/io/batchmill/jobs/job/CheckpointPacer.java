package io.batchmill.jobs.job;

import io.batchmill.operators.feed.CheckpointDemand;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Takes checkpoints when the tasks of a local run ask for them, one at a time. A checkpoint costs
 * about the same however little has changed, so it would be most of what a quiet job does.
 */
final class CheckpointPacer implements AutoCloseable {
  /** The rest of a small window's batches arrive in this time, and share the first's checkpoint. */
  private static final long GATHER_NANOS = Duration.ofMillis(200).toNanos();

  private final CheckpointDemand demand;
  private final Supplier<CompletableFuture<?>> checkpoint;
  private final Duration interval;
  private final Semaphore requests = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "checkpoint pacer");

  /**
   * @param interval the least time between the starts of two checkpoints
   */
  CheckpointPacer(
      CheckpointDemand demand, Supplier<CompletableFuture<?>> checkpoint, Duration interval) {
    this.demand = demand;
    this.checkpoint = checkpoint;
    this.interval = interval;
    thread.setDaemon(true);
  }

  void start() {
    // A million notes may ask between two checkpoints, and one request stands for all.
    demand.listen(
        () -> {
          if (requests.availablePermits() == 0) {
            requests.release();
          }
        });
    thread.start();
  }

  private void run() {
    try {
      requests.acquire();
      // A short job ends within this time, and needs only the checkpoint that Flink takes at its
      // end.
      long earliest = System.nanoTime() + interval.toNanos();
      while (true) {
        TimeUnit.NANOSECONDS.sleep(Math.max(GATHER_NANOS, earliest - System.nanoTime()));
        requests.drainPermits();
        earliest = System.nanoTime() + interval.toNanos();
        try {
          checkpoint.get().get();
        } catch (ExecutionException e) {
          // Flink takes none while a task starts or ends, and itself reports any other failure.
          requests.release();
        }
        requests.acquire();
      }
    } catch (InterruptedException | IllegalStateException closed) {
      // This or the cluster has closed.
    }
  }

  /** Starts no more checkpoints. */
  @Override
  public void close() {
    demand.stopListening();
    thread.interrupt();
  }
}
