package io.batchmill.kernel;

import io.batchmill.random.Seeds;
import java.util.Arrays;

/**
 * Computes {@link KernelBodies#drawRow} for many rows of one length at once. Each step is a plain
 * loop across the rows, with no branch, which the JIT compiler turns into vector instructions.
 */
final class VectorizedDraw {
  private static final int MAX_ROWS = 128;

  private final int length;
  private final int[] ranks;
  private final int[] starts = new int[MAX_ROWS];
  private final long[] streams = new long[MAX_ROWS];
  private final long[] tops = new long[MAX_ROWS];
  private final long[] candidates = new long[MAX_ROWS];

  /** Negative for as long as a row's candidate differs from all its earlier ranks. */
  private final long[] isNew = new long[MAX_ROWS];

  private final long[][] chosen;
  private int rows;

  VectorizedDraw(int length, int[] ranks) {
    this.length = length;
    this.ranks = ranks;
    this.chosen = new long[length][MAX_ROWS];
  }

  int length() {
    return length;
  }

  /** Queues a row. Its ranks are written by the next {@link #flush} at the latest. */
  void add(long key, int degree, int start) {
    streams[rows] = Seeds.scramble(key);
    tops[rows] = (long) degree - length;
    starts[rows++] = start;
    if (rows == MAX_ROWS) {
      flush();
    }
  }

  void flush() {
    for (int i = 0; i < length; i++) {
      propose(i);
      Arrays.fill(isNew, -1);
      for (int earlier = 0; earlier < i; earlier++) {
        compare(chosen[earlier]);
      }
      choose(chosen[i]);
    }
    for (int i = 0; i < length; i++) {
      long[] column = chosen[i];
      for (int row = 0; row < rows; row++) {
        ranks[starts[row] + i] = (int) column[row];
      }
    }
    rows = 0;
  }

  private void propose(int step) {
    for (int row = 0; row < MAX_ROWS; row++) {
      candidates[row] = Seeds.child(streams[row], step);
    }
    for (int row = 0; row < MAX_ROWS; row++) {
      candidates[row] = Seeds.belowLong(candidates[row], tops[row] + 1);
    }
  }

  private void compare(long[] earlier) {
    for (int row = 0; row < MAX_ROWS; row++) {
      isNew[row] &= ~((candidates[row] ^ earlier[row]) - 1);
    }
  }

  private void choose(long[] out) {
    for (int row = 0; row < MAX_ROWS; row++) {
      out[row] = tops[row] ^ ((tops[row] ^ candidates[row]) & (isNew[row] >> 63));
      tops[row]++;
    }
  }
}
