package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.FatalExitExceptionHandler;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.ExitCode;

/**
 * Ends the process with status 1 and the cause when memory runs out or a part of Flink dies. Flink
 * would restart the job in vain, wait for a new TaskManager, or exit without a word, and it tells
 * of these errors only in its log. So this is a filter, which sees a call before it becomes a
 * message.
 */
final class FatalErrors extends AbstractFilter {
  /** These log an exception only as they stop the TaskManager, the cluster or the process. */
  private static final Set<String> LAST_WORDS =
      Set.of(MiniCluster.class.getName(), FatalExitExceptionHandler.class.getName());

  private static final int DEEPEST_CAUSE = 32;

  /** Encoded beforehand, as there may be no memory for it later. */
  private static volatile byte[] heapIsFull = line(HeapAdvice.general());

  private static volatile boolean shuttingDown;

  private final boolean verbose;

  private FatalErrors(boolean verbose) {
    this.verbose = verbose;
  }

  static void watch(boolean verbose) {
    FatalErrors errors = new FatalErrors(verbose);
    // The first call loads classes, which takes memory too.
    errors.examine("", new IllegalStateException());
    LoggerContext.getContext(false).getConfiguration().addFilter(errors);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          errors.examine("", thrown);
          LoggerFactory.getLogger(FatalErrors.class)
              .warn("the thread {} failed: {}", thread.getName(), Failure.of(thrown).message());
        });
  }

  static void whenHeapIsFullSay(String message) {
    heapIsFull = line(message);
  }

  /** Flink's shutdown hooks pull its files from under it. */
  static void ignoreFromNowOn() {
    shuttingDown = true;
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, Object message, Throwable thrown) {
    return examine(logger, level, thrown);
  }

  /** Spares the array that the inherited method makes. */
  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object first, Object last) {
    return examine(logger, level, last);
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object @Nullable ... values) {
    return examine(
        logger, level, values == null || values.length == 0 ? null : values[values.length - 1]);
  }

  private Result examine(Logger logger, Level level, @Nullable Object last) {
    if (last instanceof Throwable thrown && level.isMoreSpecificThan(Level.INFO)) {
      examine(logger.getName(), thrown);
    }
    return Result.NEUTRAL;
  }

  private void examine(String logger, Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++) {
      if (cause instanceof OutOfMemoryError) {
        halt(cause);
      }
      cause = cause.getCause();
    }
    if (LAST_WORDS.contains(logger)) {
      halt(thrown);
    }
  }

  /**
   * A shutdown might never finish. This is as safe as a kill: the next run resumes and clears up.
   */
  private synchronized void halt(Throwable cause) {
    if (shuttingDown) {
      return;
    }
    byte[] message = heapIsFull;
    try {
      if (verbose) {
        cause.printStackTrace(System.err);
      }
      if (!(cause instanceof OutOfMemoryError)) {
        message = line("Flink has stopped: " + Failure.of(cause).message());
      } else if (!Failure.isFullHeap(cause)) {
        message = line(Failure.of(cause).message());
      }
    } finally {
      try {
        System.err.write(message, 0, message.length);
        System.err.flush();
      } finally {
        Runtime.getRuntime().halt(ExitCode.SOFTWARE);
      }
    }
  }

  private static byte[] line(String message) {
    return ("error: " + message + System.lineSeparator()).getBytes(UTF_8);
  }
}
