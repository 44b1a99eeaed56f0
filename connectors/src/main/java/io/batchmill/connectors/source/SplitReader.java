package io.batchmill.connectors.source;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * Reads the splits of one subtask into a {@link RecordEmitter}, and moves their offsets. All
 * methods are called on the task thread.
 */
interface SplitReader extends Closeable {
  void add(InputSplit split);

  /** Emits some records without waiting for new ones. Returns whether any split has moved. */
  boolean fetch() throws IOException;

  /** What the reader needs and cannot get, other than records, such as a schema. */
  default Optional<String> outage() {
    return Optional.empty();
  }

  /** Whether the split is read up to its present end, and has been silent for the idle time. */
  default boolean isIdle(InputSplit split) {
    return false;
  }

  /**
   * How soon {@link #fetch} must be called again even if no records come, to notice idle splits or
   * the end of an outage.
   */
  default long millisUntilIdleCheck() {
    return Long.MAX_VALUE;
  }

  /** Makes every split active, until it has been silent for the idle time again. */
  default void markAllActive() {}
}
