package io.batchmill.formats.safetensors;

import io.batchmill.batch.Tensor;
import io.batchmill.formats.typed.Floats;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import java.nio.ByteBuffer;

/**
 * Converts a tensor's elements to longs and floats. The result is always that of parsing the
 * element's text, so that the same numbers give the same batches in every input format.
 */
final class TensorNumbers {

  private TensorNumbers() {}

  /** Returns whether {@link Tensor#integer} gives the element's true value. */
  static boolean isLong(Tensor tensor, int i) {
    return tensor.type().isInteger()
        && (tensor.type() != Tensor.Type.U64 || tensor.integer(i) >= 0);
  }

  static long integer(String field, Tensor tensor, int i) throws Rejection {
    return isLong(tensor, i) ? tensor.integer(i) : Numbers.integer(field, tensor.text(i));
  }

  static float real(String field, Tensor tensor, int i) throws Rejection {
    ByteBuffer data = tensor.data();
    float value =
        switch (tensor.type()) {
          case F32 -> data.getFloat(4 * i);
          case F64 -> Floats.narrow(data.getDouble(8 * i));
          case F16 -> Floats.widen(data.getShort(2 * i));
          case BF16 -> Float.intBitsToFloat(data.getShort(2 * i) << 16);
          default -> isLong(tensor, i) ? (float) tensor.integer(i) : Float.NaN;
        };
    // Adding zero turns -0 into 0, which is what its text says.
    return Float.isFinite(value) ? value + 0f : Numbers.real(field, tensor.text(i));
  }
}
