package io.batchmill.adjacency;

import java.util.function.IntPredicate;

/** Searches a range of indexes whose values are read on demand. */
final class BinarySearch {
  private BinarySearch() {}

  /** Returns the first index that passes a test, or {@code to}. All later ones must pass too. */
  static int first(int from, int to, IntPredicate test) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** Does what {@link #first} does from 0, in time logarithmic in the distance from a guess. */
  static int firstNear(int guess, int size, IntPredicate test) {
    int low = Math.max(0, Math.min(guess, size));
    int high = low;
    for (int step = 4; low > 0 && test.test(low - 1); step *= 4) {
      high = low - 1;
      low = Math.max(0, low - step);
    }
    if (low == high) {
      for (int step = 4; high < size && !test.test(high); step *= 4) {
        low = high + 1;
        high = Math.min(size, high + step);
      }
    }
    return first(low, high, test);
  }
}
