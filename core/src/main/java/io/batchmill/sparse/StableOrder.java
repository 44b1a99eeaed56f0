package io.batchmill.sparse;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/** Sorts indices stably by non-negative int keys, in linear time and memory. */
final class StableOrder {
  private static final int MIN_RADIX_SORT_LENGTH = 4096;

  private StableOrder() {}

  /** The indices of {@code keys}, which are all below {@code keyCount}, by ascending key. */
  static int[] by(int[] keys, int keyCount) {
    int[] order = new int[keys.length];
    if (keyCount / 8 > keys.length) {
      // A counting sort would need far more memory for its counters than for the data.
      Arrays.setAll(order, i -> i);
      sortRun(keys.clone(), order, 0, keys.length);
      return order;
    }
    int[] next = pointers(keys, keyCount);
    for (int i = 0; i < keys.length; i++) {
      order[next[keys[i]]++] = i;
    }
    return order;
  }

  /** For each key from 0 to {@code keyCount}, how many keys are smaller. */
  static int[] pointers(int[] keys, int keyCount) {
    int[] pointers = new int[Math.addExact(keyCount, 1)];
    for (int key : keys) {
      pointers[key + 1]++;
    }
    for (int key = 0; key < keyCount; key++) {
      pointers[key + 1] += pointers[key];
    }
    return pointers;
  }

  /** Sorts {@code keys[from..to)}, and with them {@code order}, which ascends there on entry. */
  static void sortRun(int[] keys, int[] order, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      if (keys[i - 1] > keys[i]) {
        sortPacked(keys, order, from, to);
        return;
      }
    }
  }

  private static void sortPacked(int[] keys, int[] order, int from, int to) {
    long[] packed = new long[to - from];
    for (int i = from; i < to; i++) {
      packed[i - from] = ((long) keys[i] << 32) | order[i];
    }
    if (packed.length < MIN_RADIX_SORT_LENGTH) {
      Arrays.sort(packed);
    } else {
      LongArrays.radixSort(packed);
    }
    for (int i = from; i < to; i++) {
      keys[i] = (int) (packed[i - from] >> 32);
      order[i] = (int) packed[i - from];
    }
  }

  static int[] gather(int[] source, int[] indices) {
    int[] gathered = new int[indices.length];
    for (int i = 0; i < indices.length; i++) {
      gathered[i] = source[indices[i]];
    }
    return gathered;
  }

  static float[] gather(float[] source, int[] indices) {
    float[] gathered = new float[indices.length];
    for (int i = 0; i < indices.length; i++) {
      gathered[i] = source[indices[i]];
    }
    return gathered;
  }
}
