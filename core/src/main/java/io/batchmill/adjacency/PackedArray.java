package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A mutable array of longs, each stored in the fewest bytes that span the range of all values so
 * far. Only a value's low bytes are kept, so the minimum can fall without a rewrite.
 */
final class PackedArray {
  static final int MAX_ELEMENTS = Integer.MAX_VALUE / Long.BYTES - 2;

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final int capacity;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;
  private int width;
  private long mask;

  /** Writing to this keeps the JIT compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private int prefetchSink;

  /** Every access is 8 bytes wide, so the array is padded after its last element. */
  private byte[] bytes = new byte[Long.BYTES];

  PackedArray(int capacity) {
    this.capacity = capacity;
  }

  /** Returns an array of another capacity with the same element width. Nothing is copied. */
  PackedArray resized(int newCapacity) {
    PackedArray resized = new PackedArray(newCapacity);
    resized.min = min;
    resized.max = max;
    resized.allocate(width);
    return resized;
  }

  private void allocate(int newWidth) {
    width = newWidth;
    mask = width == Long.BYTES ? -1 : (1L << (8 * width)) - 1;
    bytes = new byte[capacity * width + Long.BYTES];
  }

  /** Widens the elements if they cannot hold the values from {@code low} to {@code high}. */
  private void widenFor(long low, long high) {
    long newMin = Math.min(min, low);
    long newMax = Math.max(max, high);
    int newWidth = (Long.SIZE - Long.numberOfLeadingZeros(newMax - newMin) + 7) / 8;
    if (newWidth > width) {
      byte[] old = bytes;
      int oldWidth = width;
      long oldMask = mask;
      allocate(newWidth);
      for (int i = 0; i < capacity; i++) {
        LONG.set(bytes, i * width, min + (((long) LONG.get(old, i * oldWidth) - min) & oldMask));
      }
    }
    min = newMin;
    max = newMax;
  }

  long get(int index) {
    return min + (((long) LONG.get(bytes, index * width) - min) & mask);
  }

  /**
   * Sets {@code out[targets[i]]} to the element {@code indexes[i]}, for each i below the count. The
   * fewer the instructions between two loads, the more cache misses overlap, so the loads have a
   * loop to themselves.
   */
  void gather(int[] indexes, int count, long[] scratch, int[] targets, long[] out) {
    byte[] source = bytes;
    int stride = width;
    for (int i = 0; i < count; i++) {
      scratch[i] = (long) LONG.get(source, indexes[i] * stride);
    }
    long lowest = min;
    long bits = mask;
    for (int i = 0; i < count; i++) {
      out[targets[i]] = lowest + ((scratch[i] - lowest) & bits);
    }
  }

  boolean contains(int from, int to, long value) {
    if (value < min || value > max) {
      return false;
    }
    for (int i = from; i < to; i++) {
      if ((((long) LONG.get(bytes, i * width) ^ value) & mask) == 0) {
        return true;
      }
    }
    return false;
  }

  void set(int index, long value) {
    widenFor(value, value);
    put(index, value);
  }

  /** Sets the element at each of the indexes to the value in the same row. */
  void scatter(int[] indexes, Column values) {
    widenFor(values.min(), values.max());
    if (width == 0) {
      return;
    }
    prefetch(indexes);
    for (int i = 0; i < indexes.length; i++) {
      put(indexes[i], values.get(i));
    }
  }

  /** Loads the elements in one tight loop, so that their cache misses overlap. */
  private void prefetch(int[] indexes) {
    byte[] source = bytes;
    int stride = width;
    int sum = 0;
    for (int index : indexes) {
      sum += source[index * stride];
    }
    prefetchSink = sum;
  }

  private void put(int index, long value) {
    LONG.set(
        bytes, index * width, ((long) LONG.get(bytes, index * width) & ~mask) | (value & mask));
  }

  boolean holdsOnly(long value) {
    return min >= value && max <= value;
  }

  boolean isConstant() {
    return width == 0;
  }

  /** Copies elements within this array, or to one that was just {@link #resized} from it. */
  void copy(int from, PackedArray target, int to, int count) {
    System.arraycopy(bytes, from * width, target.bytes, to * width, count * width);
  }
}
