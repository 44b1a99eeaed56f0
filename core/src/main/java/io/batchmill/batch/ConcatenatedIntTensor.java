package io.batchmill.batch;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * A tensor of the integers of several arrays, one after another. They are copied only once,
 * straight into the safetensors document.
 */
public record ConcatenatedIntTensor(Tensor.Type type, int[] shape, List<int[]> parts)
    implements WritableTensor {
  /** Chooses the narrowest element type that holds all values. */
  public static ConcatenatedIntTensor of(List<int[]> parts, int... shape) {
    // A negative value needs as many bits as its complement.
    int bits = 0;
    long size = 0;
    // In a subgraph, the largest values come last.
    for (int index = parts.size() - 1; index >= 0; index--) {
      int[] part = parts.get(index);
      size += part.length;
      // Once a value needs 32 bits, the others cannot change the type.
      for (int i = part.length - 1; i >= 0 && bits <= Short.MAX_VALUE; i--) {
        bits |= part[i] ^ (part[i] >> 31);
      }
    }
    if (size != Tensor.size(shape)) {
      throw new IllegalArgumentException(
          size + " elements do not make the shape " + Arrays.toString(shape));
    }
    return new ConcatenatedIntTensor(Tensor.Type.narrowest(0, bits), shape, parts);
  }

  @Override
  public void writeTo(ByteBuffer out) {
    int at = 0;
    for (int[] part : parts) {
      put(out, at, part);
      at += part.length;
    }
  }

  private void put(ByteBuffer out, int at, int[] values) {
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
      default -> out.asIntBuffer().put(at, values);
    }
  }
}
