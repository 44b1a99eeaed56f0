package io.batchmill.formats.safetensors;

import io.batchmill.batch.Tensor;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import java.nio.ByteBuffer;

/**
 * Converts a tensor's elements to longs and floats. The result is always that of parsing the
 * element's text, so that the same numbers give the same batches in every input format.
 */
final class TensorNumbers {
  /** The bits of a double's fraction that a float lacks. */
  private static final long DROPPED_BITS = (1L << 29) - 1;

  private static final long HALFWAY = 1L << 28;
  private static final int HALF_EXPONENT = 0x7C00;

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
          case F64 -> narrow(data.getDouble(8 * i));
          case F16 -> widen(data.getShort(2 * i));
          case BF16 -> Float.intBitsToFloat(data.getShort(2 * i) << 16);
          default -> isLong(tensor, i) ? (float) tensor.integer(i) : Float.NaN;
        };
    // Adding zero turns -0 into 0, which is what its text says.
    return Float.isFinite(value) ? value + 0f : Numbers.real(field, tensor.text(i));
  }

  /**
   * Returns the nearest float, or NaN if the text has to decide. The text of a double that lies
   * halfway between two floats is slightly off that point, and may round the other way than a cast.
   */
  private static float narrow(double value) {
    boolean halfway = (Double.doubleToRawLongBits(value) & DROPPED_BITS) == HALFWAY;
    boolean subnormal = value != 0 && Math.abs(value) < Float.MIN_NORMAL;
    return halfway || subnormal ? Float.NaN : (float) value;
  }

  /** Returns a finite 16-bit float exactly, and NaN for the others. */
  private static float widen(short half) {
    // The factor corrects the exponent, whose bias is 15 in a half and 127 in a float.
    float value =
        Float.intBitsToFloat(((half & 0x8000) << 16) | ((half & 0x7FFF) << 13)) * 0x1p112f;
    return (half & HALF_EXPONENT) == HALF_EXPONENT ? Float.NaN : value;
  }
}
