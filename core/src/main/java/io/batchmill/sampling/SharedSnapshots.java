package io.batchmill.sampling;

import static java.util.Objects.requireNonNull;

import io.batchmill.adjacency.GraphSnapshot;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Hands the snapshots of a subtask's {@link GraphWriter} to the {@link ShardServer}s of the same
 * subtask, which run on other threads and may each be at another tick.
 */
public final class SharedSnapshots {
  private final NavigableMap<Long, GraphSnapshot> byTick = new TreeMap<>();

  /** Takes over a snapshot, in place of any other of its tick. */
  public synchronized void publish(long tick, GraphSnapshot snapshot) {
    GraphSnapshot replaced = byTick.put(tick, snapshot);
    if (replaced != null) {
      replaced.close();
    }
  }

  /** Returns a snapshot that the caller must close. */
  synchronized GraphSnapshot share(long tick) {
    return requireNonNull(
            byTick.get(tick),
            "the graph is not in this process; a feed's sampling operators must share their slots")
        .share();
  }

  /** Closes the snapshots up to a tick, which no step can ask for any more. */
  public synchronized void releaseUpTo(long tick) {
    Map<Long, GraphSnapshot> released = byTick.headMap(tick, true);
    released.values().forEach(GraphSnapshot::close);
    released.clear();
  }

  public synchronized boolean isEmpty() {
    return byTick.isEmpty();
  }
}
