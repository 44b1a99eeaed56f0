package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Finds the nodes that have expired edges, so that retention need not scan every node. */
final class ExpiryQueue {
  private final PriorityQueue<SortedEdges> groups =
      new PriorityQueue<>(Comparator.comparingLong(SortedEdges::nextTime));

  /** The edges of one call to {@link #add}, oldest first. */
  private static final class SortedEdges {
    final Column times;
    final Column nodes;
    int next;

    SortedEdges(Column times, Column nodes) {
      this.times = times;
      this.nodes = nodes;
    }

    long nextTime() {
      return times.get(next);
    }
  }

  /** Records the time and node of each new edge. There must be at least one. */
  void add(Column times, Column nodes) {
    int[] oldestFirst = IndexSort.ascending(times.toLongs());
    groups.add(new SortedEdges(times.select(oldestFirst), nodes.select(oldestFirst)));
  }

  boolean hasBefore(long time) {
    return !groups.isEmpty() && groups.element().nextTime() < time;
  }

  /**
   * Removes the edges before a time from the queue, and counts them by node. A count is an upper
   * bound, because the queue is not told of deletes.
   */
  Long2IntMap takeBefore(long time) {
    Long2IntOpenHashMap counts = new Long2IntOpenHashMap();
    while (hasBefore(time)) {
      SortedEdges group = groups.remove();
      while (group.next < group.times.size() && group.nextTime() < time) {
        counts.addTo(group.nodes.get(group.next++), 1);
      }
      if (group.next < group.times.size()) {
        groups.add(group);
      }
    }
    return counts;
  }
}
