package io.batchmill.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** A vector that does for arrays of longs what {@link ConcatenatedIntTensor} does for ints. */
public record ConcatenatedLongTensor(Tensor.Type type, int[] shape, List<long[]> parts)
    implements WritableTensor {
  private static final VarHandle SHORT =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  /** Chooses the narrowest element type that holds all values. */
  public static ConcatenatedLongTensor of(List<long[]> parts) {
    long bits = 0;
    int size = 0;
    for (long[] part : parts) {
      size = Math.addExact(size, part.length);
      bits |= usedBits(part);
    }
    return new ConcatenatedLongTensor(Tensor.Type.narrowest(0, bits), new int[] {size}, parts);
  }

  /** A negative value needs as many bits as its complement. */
  private static long usedBits(long[] values) {
    long bits = 0;
    for (long value : values) {
      bits |= value ^ (value >> 63);
    }
    return bits;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    int at = 0;
    for (long[] part : parts) {
      put(type, out, at, part, part.length);
      at += part.length;
    }
  }

  /** Writes the first values as the elements from an index on. */
  static void put(Tensor.Type type, ByteBuffer out, int at, long[] values, int count) {
    byte[] bytes = out.array();
    int first = out.arrayOffset() + at * type.bytes;
    switch (type) {
      case I8 -> {
        for (int i = 0; i < count; i++) {
          bytes[first + i] = (byte) values[i];
        }
      }
      case I16 -> {
        for (int i = 0; i < count; i++) {
          SHORT.set(bytes, first + Short.BYTES * i, (short) values[i]);
        }
      }
      case I32 -> {
        for (int i = 0; i < count; i++) {
          INT.set(bytes, first + Integer.BYTES * i, (int) values[i]);
        }
      }
      default -> out.asLongBuffer().put(at, values, 0, count);
    }
  }
}
