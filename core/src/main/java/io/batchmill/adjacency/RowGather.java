package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads some edges of each of many rows that have no deleted edges. A loop for each row would fail
 * a branch at most rows' ends, so a row only leaves a mark at its first edge, and one loop over all
 * edges follows the marks.
 */
final class RowGather {
  private static final int LOADS_PER_PASS = 1 << 11;

  private final ColumnGather.Loader loader;

  /**
   * The sum of these up to an edge holds its row's first offset in the upper half, and the distance
   * from the edge to its target in the lower.
   */
  private long[] marks = new long[1];

  private int[] offsets = {};
  private int[] targets = {};
  private long sumOfMarks;
  private int count;

  RowGather(ColumnGather.Loader loader) {
    this.loader = loader;
  }

  /** Adds a row that starts at an offset and fills some targets. Returns whether to load now. */
  boolean add(int first, int from, int to) {
    long sum = ((long) first << 32) + (from - count);
    marks[count] += sum - sumOfMarks;
    sumOfMarks = sum;
    count += to - from;
    if (count >= marks.length) {
      marks = LongArrays.grow(marks, count + 1);
    }
    return count >= LOADS_PER_PASS;
  }

  /**
   * Reads the rows that were added. Each target gets the edge of its row at its rank, which without
   * ranks is the target itself.
   */
  void load(Segment segment, int @Nullable [] ranks) {
    offsets = IntArrays.grow(offsets, count, 0);
    targets = IntArrays.grow(targets, count, 0);
    follow(ranks);
    loader.load(segment, offsets, targets, count);
    marks[count] = 0;
    sumOfMarks = 0;
    count = 0;
  }

  private void follow(int @Nullable [] ranks) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += marks[i];
      marks[i] = 0;
      int target = i + (int) sum;
      targets[i] = target;
      offsets[i] = (int) ((sum - (int) sum) >> 32) + (ranks == null ? target : ranks[target]);
    }
  }
}
