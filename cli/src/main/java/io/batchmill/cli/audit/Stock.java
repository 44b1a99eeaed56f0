package io.batchmill.cli.audit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The input's items by key, from which each batch takes its own. */
final class Stock {
  /** One item of the input. */
  static final class Copy {
    final Arrival arrival;
    final int group;
    boolean taken;

    Copy(Arrival arrival, int group) {
      this.arrival = arrival;
      this.group = group;
    }
  }

  /** Items that look the same in a batch. Ticks never fall from one call to the next. */
  static final class Copies {
    private static final Comparator<Copy> MOST_URGENT =
        Comparator.comparingLong((Copy copy) -> copy.arrival.latest)
            .thenComparing(
                Comparator.comparingLong((Copy copy) -> copy.arrival.earliest).reversed());

    final List<Copy> all = new ArrayList<>(1);

    /** The ties that all of them have. */
    List<Object> ties;

    private int arrived;
    private int sightings;
    private int confirmed;
    private long lastChance = Long.MIN_VALUE;
    private @Nullable Queue<Copy> waiting;

    /** For each copy, the highest latest tick up to it. Null for a single copy. */
    private long @Nullable [] reach;

    Copies(List<Object> ties) {
      this.ties = ties;
    }

    /** Takes the copy that can wait least, which leaves the most choice for later batches. */
    boolean take(long tick, boolean carried) {
      Queue<Copy> queue = waiting == null ? new PriorityQueue<>(1, MOST_URGENT) : waiting;
      for (; arrived < all.size() && all.get(arrived).arrival.earliest <= tick; arrived++) {
        queue.add(all.get(arrived));
        lastChance = Math.max(lastChance, all.get(arrived).arrival.latest);
      }
      Copy copy = queue.poll();
      while (copy != null && !carried && copy.arrival.latest < tick) {
        copy = queue.poll();
      }
      waiting = queue.isEmpty() ? null : queue;
      if (copy != null) {
        copy.taken = true;
      }
      return copy != null;
    }

    /** After {@link #take}: whether any copy, taken or not, may belong to this tick. */
    boolean isCurrent(long tick, boolean carried) {
      return arrived > 0 && (carried || lastChance >= tick);
    }

    /**
     * Counts a sighting. Once all copies so far have been seen, each is known to have been read.
     */
    private void sight(long tick, boolean repeats, Timeline timeline) {
      int due = upTo(tick);
      if (++sightings >= due && (!repeats || due == 1)) {
        for (; confirmed < due; confirmed++) {
          timeline.confirm(all.get(confirmed).arrival, tick);
        }
      }
    }

    private int upTo(long tick) {
      return Search.leading(all, copy -> copy.arrival.earliest <= tick);
    }

    /** The copies that a batch of this tick may have. */
    List<Arrival> mayBeIn(long tick) {
      List<Arrival> candidates = new ArrayList<>();
      for (int i = upTo(tick) - 1; i >= 0 && (reach == null || reach[i] >= tick); i--) {
        if (all.get(i).arrival.latest >= tick) {
          candidates.add(all.get(i).arrival);
        }
      }
      return candidates;
    }

    private void bound() {
      if (all.size() > 1) {
        reach = all.stream().mapToLong(copy -> copy.arrival.latest).toArray();
        Arrays.parallelPrefix(reach, Math::max);
      }
    }
  }

  private final Map<Object, Copies> byKey = new HashMap<>();
  private final List<Copy> all = new ArrayList<>();

  void add(Model.Item item, Arrival arrival) {
    Copies copies = byKey.computeIfAbsent(item.key(), unused -> new Copies(item.ties()));
    if (!copies.ties.equals(item.ties())) {
      copies.ties = copies.ties.stream().filter(item.ties()::contains).toList();
    }
    Copy copy = new Copy(arrival, item.group());
    copies.all.add(copy);
    all.add(copy);
  }

  /** Ends the input. */
  void close() {
    byKey
        .values()
        .forEach(
            copies -> copies.all.sort(Comparator.comparingLong(copy -> copy.arrival.earliest)));
  }

  /** Tells the timeline what one batch's items prove to have been read. */
  void survey(List<?> keys, long tick, boolean repeats, Timeline timeline) {
    keys.stream()
        .map(byKey::get)
        .filter(Objects::nonNull)
        .forEach(copies -> copies.sight(tick, repeats, timeline));
  }

  /** Once the latest ticks are known: all items, in the order in which they fall due. */
  List<Copy> byDeadline() {
    byKey.values().forEach(Copies::bound);
    all.sort(Comparator.comparingLong(copy -> copy.arrival.latest));
    return all;
  }

  @Nullable Copies find(Object key) {
    return byKey.get(key);
  }
}
