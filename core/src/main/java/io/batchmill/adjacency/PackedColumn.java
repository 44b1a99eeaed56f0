package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * An immutable column of longs in a flat buffer, on the heap or mapped. Each is stored
 * little-endian as its distance from a base, in the fewest bytes that span the column's range.
 *
 * @param mask has the bits of one value set
 * @param min the smallest value, which may be above the base
 */
record PackedColumn(ByteBuffer bytes, long base, int width, long mask, long min, long max) {
  private static final VarHandle WRITE =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(Long.BYTES);

  static PackedColumn constant(long value) {
    return new PackedColumn(NO_BYTES, value, 0, 0, value, value);
  }

  /** Packs the values of the given rows. */
  static PackedColumn of(Column values, int[] rows) {
    if (values.isConstant()) {
      return constant(values.min());
    }
    Builder column = new Builder(rows.length, values.min(), values.max());
    for (int row : rows) {
      column.add(values.get(row));
    }
    return column.build();
  }

  /** Takes a known number of values that lie within known bounds. */
  static final class Builder {
    private final byte[] bytes;
    private final long base;
    private final int width;
    private int at;
    private long min = Long.MAX_VALUE;
    private long max = Long.MIN_VALUE;

    Builder(int size, long low, long high) {
      base = low;
      width = (Long.SIZE - Long.numberOfLeadingZeros(high - low) + 7) / 8;
      // Every access is 8 bytes wide, so the last value needs slack.
      bytes = new byte[size * width + Long.BYTES];
    }

    void add(long value) {
      WRITE.set(bytes, at, value - base);
      at += width;
      min = value < min ? value : min;
      max = value > max ? value : max;
    }

    void addAll(PackedColumn source, int from, int to) {
      // The fields are kept in locals, since the JIT compiler cannot tell that no write hits them.
      int next = at;
      long low = min;
      long high = max;
      for (int i = from; i < to; i++, next += width) {
        long value = source.get(i);
        WRITE.set(bytes, next, value - base);
        low = value < low ? value : low;
        high = value > high ? value : high;
      }
      at = next;
      min = low;
      max = high;
    }

    PackedColumn build() {
      long mask = width == Long.BYTES ? -1 : (1L << (8 * width)) - 1;
      return new PackedColumn(
          ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), base, width, mask, min, max);
    }
  }

  PackedColumn movedTo(ByteBuffer copy) {
    return new PackedColumn(copy.order(ByteOrder.LITTLE_ENDIAN), base, width, mask, min, max);
  }

  long get(int index) {
    return base + (bytes.getLong(index * width) & mask);
  }

  int getInt(int index) {
    return (int) get(index);
  }

  /**
   * Sets {@code out[i]} to the value at {@code indexes[i]}, for each i below the count. The loop
   * does little but load, so that its cache misses overlap.
   */
  void load(int[] indexes, int count, long[] out) {
    ByteBuffer source = bytes;
    int stride = width;
    long lowest = base;
    long bits = mask;
    for (int i = 0; i < count; i++) {
      out[i] = lowest + (source.getLong(indexes[i] * stride) & bits);
    }
  }

  /**
   * Sets {@code out[targets[i]]} to the value at {@code indexes[i]}, for each i below the count.
   */
  void gather(int[] indexes, int count, int[] targets, long[] out) {
    long[] values = new long[count];
    load(indexes, count, values);
    for (int i = 0; i < count; i++) {
      out[targets[i]] = values[i];
    }
  }

  /**
   * Does the same with each value's distance from an origin, which must fit an int. It overwrites
   * the indexes.
   */
  void gather(int[] indexes, int count, int[] targets, long origin, int[] out) {
    replaceByInts(bytes, width, indexes, count);
    int lowest = (int) (base - origin);
    int bits = (int) mask;
    for (int i = 0; i < count; i++) {
      out[targets[i]] = lowest + (indexes[i] & bits);
    }
  }

  /** A narrow load reaches into a second cache line less often. */
  private static void replaceByInts(ByteBuffer source, int stride, int[] indexes, int count) {
    for (int i = 0; i < count; i++) {
      indexes[i] = source.getInt(indexes[i] * stride);
    }
  }

  /** Whether no value in a range is below the one before it. */
  boolean ascends(int from, int to) {
    long previous = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      long value = get(i);
      if (value < previous) {
        return false;
      }
      previous = value;
    }
    return true;
  }

  /** Returns the first index in a range that holds the value, or the range's end. */
  int indexOf(long value, int from, int to) {
    if (value < min || value > max) {
      return to;
    }
    ByteBuffer source = bytes;
    long wanted = value - base;
    long bits = mask;
    int stride = width;
    for (int i = from; i < to; i++) {
      if ((source.getLong(i * stride) & bits) == wanted) {
        return i;
      }
    }
    return to;
  }

  boolean holdsOnly(long value) {
    return min == value && max == value;
  }
}
