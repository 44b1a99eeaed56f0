package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Knows which nodes have edges before a time, without a look at the others. */
final class ExpiryQueue {
  private final PriorityQueue<Cohort> cohorts =
      new PriorityQueue<>(Comparator.comparingLong(Cohort::nextTime));

  /** Edges that arrived together, oldest first. */
  private static final class Cohort {
    final Column times;
    final Column nodes;
    int next;

    Cohort(Column times, Column nodes) {
      this.times = times;
      this.nodes = nodes;
    }

    long nextTime() {
      return times.get(next);
    }
  }

  /** Takes the time and node of at least one new edge. */
  void add(Column times, Column nodes) {
    int[] oldestFirst = IndexSort.ascending(times.toLongs());
    cohorts.add(new Cohort(times.select(oldestFirst), nodes.select(oldestFirst)));
  }

  boolean hasBefore(long time) {
    return !cohorts.isEmpty() && cohorts.element().nextTime() < time;
  }

  /** Forgets the edges before a time, and counts them by node. Deleted ones count too. */
  Long2IntMap takeBefore(long time) {
    Long2IntOpenHashMap counts = new Long2IntOpenHashMap();
    while (hasBefore(time)) {
      Cohort cohort = cohorts.remove();
      while (cohort.next < cohort.times.size() && cohort.nextTime() < time) {
        counts.addTo(cohort.nodes.get(cohort.next++), 1);
      }
      if (cohort.next < cohort.times.size()) {
        cohorts.add(cohort);
      }
    }
    return counts;
  }
}
