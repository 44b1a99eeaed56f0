package io.batchmill.columnar;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An immutable column of 64-bit integers. Each is kept as its distance from the minimum, in the
 * fewest bytes that span their range. The layout is the same on the heap, on the network and in
 * state.
 */
public final class Column implements WireWritable {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final int size;
  private final long min;
  private final long max;
  private final int width;
  private final long mask;
  private final byte[] bytes;

  private Column(int size, long min, long max, byte @Nullable [] bytes) {
    this.size = size;
    this.min = min;
    this.max = max;
    this.width = (Long.SIZE - Long.numberOfLeadingZeros(max - min) + 7) / 8;
    this.mask = width == Long.BYTES ? -1 : (1L << (8 * width)) - 1;
    // Every access is 8 bytes wide, so the last element needs slack.
    this.bytes =
        bytes != null ? bytes : new byte[Math.toIntExact((long) size * width + Long.BYTES)];
  }

  public static Column constant(int size, long value) {
    return new Column(size, value, value, null);
  }

  /** The {@code size} consecutive numbers from {@code first} on. */
  public static Column range(long first, int size) {
    Column column = size == 0 ? constant(0, 0) : new Column(size, first, first + size - 1, null);
    for (int i = 0; i < size; i++) {
      column.append(i, first + i);
    }
    return column;
  }

  public static Column of(long[] values) {
    return of(values, values.length);
  }

  public static Column of(LongArrayList values) {
    return of(values.elements(), values.size());
  }

  public static Column of(long[] values, int size) {
    long min = size == 0 ? 0 : values[0];
    long max = min;
    for (int i = 0; i < size; i++) {
      min = values[i] < min ? values[i] : min;
      max = values[i] > max ? values[i] : max;
    }
    Column column = new Column(size, min, max, null);
    for (int i = 0; i < size && min != max; i++) {
      column.append(i, values[i]);
    }
    return column;
  }

  public static Column of(int[] values) {
    return ofOffsets(0, values);
  }

  /** The column of a base plus each offset. */
  public static Column ofOffsets(long base, int[] values) {
    int min = values.length == 0 ? 0 : values[0];
    int max = min;
    // JDK 17 vectorizes Math.min and Math.max into a loop that takes twice as long as this.
    for (int value : values) {
      min = value < min ? value : min;
      max = value > max ? value : max;
    }
    Column column =
        values.length == 0
            ? constant(0, 0)
            : new Column(values.length, base + min, base + max, null);
    if (min != max) {
      for (int i = 0; i < values.length; i++) {
        column.append(i, base + values[i]);
      }
    }
    return column;
  }

  public static Column of(int size, IntToLongFunction valueAt) {
    long[] values = new long[size];
    Arrays.setAll(values, valueAt);
    return of(values);
  }

  public static Column concat(List<Column> parts) {
    int size = 0;
    long min = 0;
    long max = 0;
    for (Column part : parts) {
      if (part.size > 0) {
        min = size == 0 ? part.min : Math.min(min, part.min);
        max = size == 0 ? part.max : Math.max(max, part.max);
        size = Math.addExact(size, part.size);
      }
    }
    Column column = new Column(size, min, max, null);
    int at = 0;
    for (Column part : parts) {
      for (int i = 0; i < part.size && min != max; i++) {
        column.append(at++, part.get(i));
      }
    }
    return column;
  }

  /** Writes 8 bytes and so overwrites the next elements, which must therefore be written later. */
  private void append(int index, long value) {
    LONG.set(bytes, index * width, value - min);
  }

  public long get(int index) {
    return min + ((long) LONG.get(bytes, index * width) & mask);
  }

  public int getInt(int index) {
    return (int) get(index);
  }

  public int size() {
    return size;
  }

  /** The smallest element; 0 if there is none. */
  public long min() {
    return min;
  }

  public long max() {
    return max;
  }

  /** The bytes per element. */
  int width() {
    return width;
  }

  /** The low {@link #width} bytes. */
  long mask() {
    return mask;
  }

  public boolean isConstant() {
    return min == max;
  }

  public Column select(int[] indexes) {
    if (isConstant() && indexes.length > 0) {
      return constant(indexes.length, min);
    }
    // Reading the values twice is cheaper than copying them into a long[] to find their range.
    long low = indexes.length == 0 ? 0 : max;
    long high = indexes.length == 0 ? 0 : min;
    for (int index : indexes) {
      long value = get(index);
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    Column column = new Column(indexes.length, low, high, null);
    for (int i = 0; i < indexes.length && low != high; i++) {
      column.append(i, get(indexes[i]));
    }
    return column;
  }

  /** See {@link Table#interleave}. */
  Column interleave(Column other, boolean[] chosen, int total) {
    long low = min;
    long high = max;
    for (int i = 0; i < size && (other.min < low || other.max > high); i++) {
      long value = chosen[i] ? other.get(i) : low;
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    Column column = new Column(total, low, high, null);
    for (int i = 0, at = 0; i < size && low != high; i++) {
      column.append(at++, get(i));
      if (chosen[i]) {
        column.append(at++, other.get(i));
      }
    }
    return column;
  }

  /** Applies a function to each element, or only once if they are all the same. */
  public Column map(IntUnaryOperator function) {
    return isConstant() && size > 0
        ? constant(size, function.applyAsInt(getInt(0)))
        : of(size, index -> function.applyAsInt(getInt(index)));
  }

  public long[] toLongs() {
    long[] values = new long[size];
    for (int i = 0; i < size; i++) {
      values[i] = get(i);
    }
    return values;
  }

  public int[] toInts() {
    int[] values = new int[size];
    for (int i = 0; i < size; i++) {
      values[i] = getInt(i);
    }
    return values;
  }

  /** Each element's distance from the minimum. The range must fit an int. */
  public int[] toOffsets() {
    int[] offsets = new int[size];
    for (int i = 0; i < size; i++) {
      offsets[i] = (int) (get(i) - min);
    }
    return offsets;
  }

  /** The floats whose bits the column holds. */
  public float[] toFloats() {
    float[] values = new float[size];
    for (int i = 0; i < size; i++) {
      values[i] = Float.intBitsToFloat(getInt(i));
    }
    return values;
  }

  @Override
  public void write(WireWriter out) {
    out.putInt(size).putLong(min).putLong(max).putBytes(bytes);
  }

  public static Column read(WireReader in) {
    return new Column(in.getInt(), in.getLong(), in.getLong(), in.getBytes());
  }
}
