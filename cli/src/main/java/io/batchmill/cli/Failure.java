package io.batchmill.cli;

import io.batchmill.operators.settings.SettingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.SerializedThrowable;
import org.apache.kafka.common.config.ConfigException;

/** What to tell the user of an exception that Flink or Kafka may have wrapped many times. */
record Failure(String message, boolean wrongSetting) {
  static Failure of(Throwable thrown) {
    List<Throwable> chain = chain(thrown);
    Throwable root = chain.get(chain.size() - 1);
    Throwable telling = root;
    for (Throwable link : chain) {
      if (link instanceof SettingException || link instanceof ConfigException) {
        return new Failure(describe(link), true);
      } else if (thrownByBatchmill(link)) {
        telling = link;
      }
    }
    // Our innermost exception says what was being done, and the root says what went wrong.
    String what = describe(telling);
    String why = describe(root);
    return new Failure(what.contains(why) ? what : what + ": " + why, false);
  }

  private static List<Throwable> chain(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable link = thrown; link != null && !chain.contains(link); link = link.getCause()) {
      // Flink hands over a task's failure in serialized form.
      link = SerializedThrowable.get(link, Failure.class.getClassLoader());
      chain.add(link);
    }
    return chain;
  }

  /** One that only wraps its cause, with no words of its own, does not count. */
  private static boolean thrownByBatchmill(Throwable thrown) {
    StackTraceElement[] stack = thrown.getStackTrace();
    return stack.length > 0
        && stack[0].getClassName().startsWith("io.batchmill.")
        && !String.valueOf(thrown.getCause()).equals(thrown.getMessage());
  }

  /** Other memory can run out too: that for buffers, classes or threads. */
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
