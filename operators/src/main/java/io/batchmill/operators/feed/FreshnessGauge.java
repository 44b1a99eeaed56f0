package io.batchmill.operators.feed;

import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Measures how old a feed's events are when their batches are published, which is when the next
 * checkpoint completes.
 */
final class FreshnessGauge {
  private static final long NONE = Long.MAX_VALUE;

  private final NavigableMap<Long, Long> oldestByCheckpoint = new TreeMap<>();
  private long oldest = NONE;
  private volatile double millis = Double.NaN;

  void planned(long oldestEventTime) {
    oldest = Math.min(oldest, oldestEventTime);
  }

  void checkpointStarted(long checkpoint) {
    if (oldest != NONE) {
      oldestByCheckpoint.put(checkpoint, oldest);
    }
    oldest = NONE;
  }

  /** A checkpoint also publishes the batches of earlier ones that failed. */
  void checkpointCompleted(long checkpoint, long now) {
    Map<Long, Long> published = oldestByCheckpoint.headMap(checkpoint, true);
    if (!published.isEmpty()) {
      millis = (double) now - Collections.min(published.values());
    }
    published.clear();
  }

  /** The age of the oldest event in the latest publication; NaN before the first. */
  double millis() {
    return millis;
  }
}
