package io.batchmill.batch;

import java.nio.ByteBuffer;
import java.util.List;

/** A vector that does for arrays of longs what {@link ConcatenatedIntTensor} does for ints. */
public record ConcatenatedLongTensor(Tensor.Type type, int[] shape, List<long[]> parts)
    implements WritableTensor {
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
      put(out, at, part);
      at += part.length;
    }
  }

  private void put(ByteBuffer out, int at, long[] values) {
    switch (type) {
      case I8 -> {
        for (int i = 0; i < values.length; i++) {
          out.put(at + i, (byte) values[i]);
        }
      }
      case I16 -> {
        for (int i = 0; i < values.length; i++) {
          out.putShort(2 * (at + i), (short) values[i]);
        }
      }
      case I32 -> {
        for (int i = 0; i < values.length; i++) {
          out.putInt(4 * (at + i), (int) values[i]);
        }
      }
      default -> out.asLongBuffer().put(at, values);
    }
  }
}
