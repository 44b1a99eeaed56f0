package io.batchmill.columnar;

import it.unimi.dsi.fastutil.ints.IntArrays;

/** Computes the permutation that sorts an array of keys, like a stable argsort. */
public final class IndexSort {
  private static final int MIN_RADIX_SORT_SIZE = 48;

  private IndexSort() {}

  /**
   * Returns the indexes of the keys, by ascending key and then index. The radix sort passes over
   * only the bits in which the keys can differ.
   */
  public static int[] ascending(long[] keys) {
    int[] order = identity(keys.length);
    if (keys.length < MIN_RADIX_SORT_SIZE) {
      IntArrays.mergeSort(order, (a, b) -> Long.compare(keys[a], keys[b]));
      return order;
    }
    long min = keys[0];
    long max = min;
    for (long key : keys) {
      min = key < min ? key : min;
      max = key > max ? key : max;
    }
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    int maxDigitBits = Math.min(11, Integer.SIZE - Integer.numberOfLeadingZeros(keys.length));
    int passes = (bits + maxDigitBits - 1) / maxDigitBits;
    int[] spare = new int[keys.length];
    for (int pass = 0; pass < passes; pass++) {
      int digitBits = (bits + passes - 1) / passes;
      int shift = pass * digitBits;
      int mask = (1 << digitBits) - 1;
      int[] next = new int[mask + 2];
      for (long key : keys) {
        next[((int) ((key - min) >>> shift) & mask) + 1]++;
      }
      for (int digit = 0; digit <= mask; digit++) {
        next[digit + 1] += next[digit];
      }
      for (int index : order) {
        spare[next[(int) ((keys[index] - min) >>> shift) & mask]++] = index;
      }
      int[] sorted = spare;
      spare = order;
      order = sorted;
    }
    return order;
  }

  public static int[] identity(int size) {
    int[] order = new int[size];
    for (int i = 0; i < size; i++) {
      order[i] = i;
    }
    return order;
  }
}
