package io.batchmill.dictionary;

import io.batchmill.columnar.Column;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Collects distinct keys, each with the place of its first occurrence in input order. */
public final class KeyOccurrences {
  /** The time given to an occurrence that only looks its key up, and must not add it. */
  public static final long LOOKUP_ONLY = Long.MAX_VALUE;

  final KeyTable keys;
  private final LongArrayList times;
  private final LongArrayList positions;
  private final LongArrayList ranks;

  /**
   * The latest place seen so far. An occurrence at or after it cannot precede a key's recorded one,
   * which saves looking that up.
   */
  private long lastTime = Long.MIN_VALUE;

  private long lastPosition;

  /** Allocates for about this many keys. */
  public KeyOccurrences(int expected) {
    keys = new KeyTable(expected);
    times = new LongArrayList(keys.capacity());
    positions = new LongArrayList(keys.capacity());
    ranks = new LongArrayList(keys.capacity());
  }

  /**
   * Records an occurrence, and returns the key's index.
   *
   * @param rank orders the occurrences within one record, which must be added in that order
   */
  public int add(int space, byte[] bytes, int from, int to, long time, long position, long rank) {
    int index = keys.add(space, bytes, from, to);
    boolean isLast = time > lastTime || (time == lastTime && position >= lastPosition);
    if (isLast) {
      lastTime = time;
      lastPosition = position;
    }
    if (index == times.size()) {
      times.add(time);
      positions.add(position);
      ranks.add(rank);
    } else if (!isLast
        && (time < times.getLong(index)
            || (time == times.getLong(index) && position < positions.getLong(index)))) {
      times.set(index, time);
      positions.set(index, position);
      ranks.set(index, rank);
    }
    return index;
  }

  public int size() {
    return keys.size();
  }

  int[] inInputOrder() {
    int[] order = IntStream.range(0, keys.size()).toArray();
    IntArrays.quickSort(
        order,
        (a, b) -> {
          int byTime = Long.compare(times.getLong(a), times.getLong(b));
          int byPosition = Long.compare(positions.getLong(a), positions.getLong(b));
          return byTime != 0
              ? byTime
              : byPosition != 0 ? byPosition : Long.compare(ranks.getLong(a), ranks.getLong(b));
        });
    return order;
  }

  public BlockKeys toKeys(long tick, long blockId) {
    int size = keys.size();
    return new BlockKeys(
        tick,
        blockId,
        Arrays.copyOf(keys.bytes(), keys.start(size)),
        keys.starts(),
        keys.spaces(),
        Column.of(times),
        Column.of(positions),
        Column.of(ranks));
  }
}
