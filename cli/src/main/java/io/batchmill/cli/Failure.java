package io.batchmill.cli;

import io.batchmill.operators.settings.SettingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.SerializedThrowable;
import org.apache.kafka.common.config.ConfigException;

/**
 * The message for the user that is picked from an exception, which Flink or Kafka may have wrapped
 * many times.
 */
record Failure(String message, boolean wrongSetting) {
  static Failure of(Throwable thrown) {
    List<Throwable> chain = chain(thrown);
    Throwable root = chain.get(chain.size() - 1);
    Throwable innermostOwn = root;
    for (Throwable cause : chain) {
      if (cause instanceof SettingException || cause instanceof ConfigException) {
        return new Failure(describe(cause), true);
      } else if (thrownByBatchmill(cause)) {
        innermostOwn = cause;
      }
    }
    // Our innermost exception says what was being done, and the root says what went wrong.
    String what = describe(innermostOwn);
    String why = describe(root);
    return new Failure(what.contains(why) ? what : what + ": " + why, false);
  }

  private static List<Throwable> chain(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable cause = thrown;
        cause != null && !chain.contains(cause);
        cause = cause.getCause()) {
      // Flink hands over a task's failure in serialized form.
      cause = SerializedThrowable.get(cause, Failure.class.getClassLoader());
      chain.add(cause);
    }
    return chain;
  }

  /** An exception that only wraps its cause, with no message of its own, does not count. */
  private static boolean thrownByBatchmill(Throwable thrown) {
    StackTraceElement[] stack = thrown.getStackTrace();
    return stack.length > 0
        && stack[0].getClassName().startsWith("io.batchmill.")
        && !String.valueOf(thrown.getCause()).equals(thrown.getMessage());
  }

  /** Tells a full heap from a lack of memory for buffers, classes or threads. */
  static boolean isFullHeap(Throwable thrown) {
    String message = String.valueOf(thrown.getMessage());
    return thrown instanceof OutOfMemoryError
        && (message.startsWith("Java heap space") || message.startsWith("GC overhead"));
  }

  private static String describe(Throwable thrown) {
    String message = thrown.getMessage();
    if (isFullHeap(thrown)) {
      return HeapAdvice.general();
    } else if (thrown instanceof OutOfMemoryError) {
      return "out of memory (" + message + "); BATCHMILL_OPTS sets the JVM's limits, as in -Xmx8g";
    } else if (thrown instanceof NoSuchFileException) {
      return "no such file or folder: " + message;
    } else if (thrown instanceof AccessDeniedException) {
      return "permission denied: " + message;
    } else if (thrown instanceof FileAlreadyExistsException) {
      return "a file is in the way: " + message;
    } else if (message == null || thrown instanceof Error) {
      return thrown.toString();
    }
    return message;
  }
}
