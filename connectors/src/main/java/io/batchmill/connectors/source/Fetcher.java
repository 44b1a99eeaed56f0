package io.batchmill.connectors.source;

import java.io.Closeable;
import java.io.IOException;

/** Reads the partitions of one subtask, on its task thread. */
interface Fetcher extends Closeable {
  void add(Partition partition);

  /** Admits a run of records without waiting for any. Returns whether there were some. */
  boolean fetch() throws IOException;

  /** Whether the partition has been read to its end, and has been silent for long enough. */
  default boolean isIdle(Partition partition) {
    return false;
  }

  /** Makes every partition active, until it has been silent for long enough again. */
  default void wakeAll() {}
}
