package io.batchmill.cli;

import io.batchmill.jobs.job.LocalRun;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/**
 * Prints a run's progress. On a terminal it updates one line, and elsewhere it adds a line now and
 * then.
 */
final class ProgressPrinter implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration FIRST_ON_TERMINAL = Duration.ofSeconds(5);
  private static final Duration FIRST_IN_LOG = Duration.ofSeconds(10);
  private static final Duration LONGEST_PAUSE_IN_LOG = Duration.ofMinutes(1);

  private final PrintWriter err;
  private final boolean terminal = TerminalStream.isAttached();
  private final Thread thread;
  private Duration nextPrint = terminal ? FIRST_ON_TERMINAL : FIRST_IN_LOG;
  private boolean closed;

  ProgressPrinter(LocalRun run, ProgressLine line, PrintWriter err) {
    this.err = err;
    thread = new Thread(() -> follow(run, line), "progress");
    thread.setDaemon(true);
    thread.start();
  }

  private void follow(LocalRun run, ProgressLine line) {
    long start = System.nanoTime();
    try {
      while (true) {
        Thread.sleep(POLL_INTERVAL.toMillis());
        Map<String, Object> counts = run.counts().get();
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        show(time, line.next(time, counts));
      }
    } catch (InterruptedException | ExecutionException | IllegalStateException ended) {
      // The run has ended, and the command reports why from the run's result.
    }
  }

  private synchronized void show(Duration time, String text) {
    if (closed || time.compareTo(nextPrint) < 0) {
      return;
    } else if (terminal) {
      err.print(TerminalStream.transientLine(text));
      err.flush();
    } else {
      err.println(text);
      nextPrint =
          time.plus(time.compareTo(LONGEST_PAUSE_IN_LOG) < 0 ? FIRST_IN_LOG : LONGEST_PAUSE_IN_LOG);
    }
  }

  /** Erases the line, as standard output may go to the same terminal. */
  @Override
  public synchronized void close() {
    if (terminal && !closed) {
      err.print('\r');
      err.flush();
    }
    closed = true;
    thread.interrupt();
  }
}
