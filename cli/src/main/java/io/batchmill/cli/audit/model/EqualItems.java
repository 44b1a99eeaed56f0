package io.batchmill.cli.audit.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The items that look the same in a batch, so that a row may be any of them. Within a pass over the
 * batches, the tick never falls from one call to the next.
 */
public final class EqualItems {
  private static final Comparator<Item> MOST_URGENT_FIRST =
      Comparator.comparingLong((Item item) -> item.arrival.latestTick)
          .thenComparing(item -> item.arrival.earliestTick, Comparator.reverseOrder());

  /** In order of their earliest ticks. */
  private final List<Item> items = new ArrayList<>(1);

  private List<Object> splitKeys;

  // The first pass counts the rows that show these items, and from them the items that the job
  // must have read.
  private int rows;
  private int provenRead;

  // In the second pass, only the items from firstCurrent up to arrived can belong to the tick.
  private int firstCurrent;
  private int arrived;
  private @Nullable Queue<Item> unmatched;

  EqualItems(List<Object> splitKeys) {
    this.splitKeys = splitKeys;
  }

  void add(Item item, List<Object> itsSplitKeys) {
    items.add(item);
    if (!splitKeys.equals(itsSplitKeys)) {
      splitKeys = splitKeys.stream().filter(itsSplitKeys::contains).toList();
    }
  }

  void sort() {
    items.sort(Comparator.comparingLong(item -> item.arrival.earliestTick));
  }

  /** The split keys that all of these items have. */
  public List<Object> splitKeys() {
    return splitKeys;
  }

  public int size() {
    return items.size();
  }

  public int group() {
    return items.get(0).group;
  }

  /**
   * Counts a row of the first epoch. Once there are as many rows as items so far, the job has read
   * all those items. Oversampling repeats rows, so then this holds only if there is one item.
   */
  public void countRow(long tick, boolean oversampled, Timeline timeline) {
    rows = oversampled ? 1 : rows + 1;
    if (!mayHaveArrived(rows, tick)) {
      while (mayHaveArrived(provenRead, tick)) {
        timeline.markRead(items.get(provenRead++).arrival, tick);
      }
    }
  }

  /**
   * Matches a row with an item that no row has yet, and returns whether there was one. It takes the
   * item that can wait least, which leaves the most choice for later batches.
   *
   * @param carried whether items may be carried over into later ticks
   */
  public boolean match(long tick, boolean carried) {
    Queue<Item> queue = unmatched == null ? new PriorityQueue<>(1, MOST_URGENT_FIRST) : unmatched;
    while (mayHaveArrived(arrived, tick)) {
      queue.add(items.get(arrived++));
    }
    while (!carried
        && firstCurrent < arrived
        && items.get(firstCurrent).arrival.latestTick < tick) {
      firstCurrent++;
    }
    Item item = queue.poll();
    while (item != null && !carried && item.arrival.latestTick < tick) {
      item = queue.poll();
    }
    // Most items have no duplicate, and an empty queue for each would waste memory.
    unmatched = queue.isEmpty() ? null : queue;
    if (item != null) {
      item.batched = true;
    }
    return item != null;
  }

  /** Whether any item, matched or not, may belong to the tick of the last {@link #match}. */
  public boolean anyIsCurrent() {
    return firstCurrent < arrived;
  }

  /** The arrivals of the items that a row may be, after a {@link #match} at its tick. */
  public List<Arrival> candidates(long tick) {
    return items.subList(firstCurrent, arrived).stream()
        .map(item -> item.arrival)
        .filter(arrival -> arrival.latestTick >= tick)
        .toList();
  }

  private boolean mayHaveArrived(int index, long tick) {
    return index < items.size() && items.get(index).arrival.earliestTick <= tick;
  }
}
