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
 * of these errors only in its log. So this is a Log4j filter, which sees every logging call even
 * when logging is off.
 */
final class FatalErrorFilter extends AbstractFilter {
  /** These log an exception only as they stop the TaskManager, the cluster or the process. */
  private static final Set<String> FATAL_LOGGERS =
      Set.of(MiniCluster.class.getName(), FatalExitExceptionHandler.class.getName());

  private static final int MAX_CAUSE_DEPTH = 32;

  /** The message is encoded in advance, because there may be no memory for that later. */
  private static volatile byte[] heapAdvice = line(HeapAdvice.general());

  private static volatile boolean shuttingDown;

  private final boolean verbose;

  private FatalErrorFilter(boolean verbose) {
    this.verbose = verbose;
  }

  static void install(boolean verbose) {
    FatalErrorFilter filter = new FatalErrorFilter(verbose);
    // A first call loads the classes now, while there is still memory for them.
    filter.examine("", new IllegalStateException());
    LoggerContext.getContext(false).getConfiguration().addFilter(filter);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          filter.examine("", thrown);
          LoggerFactory.getLogger(FatalErrorFilter.class)
              .warn("the thread {} failed: {}", thread.getName(), Failure.of(thrown).message());
        });
  }

  static void setHeapAdvice(String message) {
    heapAdvice = line(message);
  }

  /** Ignores the errors of a shutdown, in which Flink's hooks delete files that it still uses. */
  static void ignoreFromNowOn() {
    shuttingDown = true;
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, Object message, Throwable thrown) {
    return examine(logger, level, thrown);
  }

  /** This overload avoids the array that the inherited one allocates. */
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
    for (int depth = 0; cause != null && depth < MAX_CAUSE_DEPTH; depth++) {
      if (cause instanceof OutOfMemoryError) {
        halt(cause);
      }
      cause = cause.getCause();
    }
    if (FATAL_LOGGERS.contains(logger)) {
      halt(thrown);
    }
  }

  /**
   * Halts the JVM, since an orderly shutdown might never finish. This is as safe as a kill: the
   * next run resumes and cleans up.
   */
  private synchronized void halt(Throwable cause) {
    if (shuttingDown) {
      return;
    }
    byte[] message = heapAdvice;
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
