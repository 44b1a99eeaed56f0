package io.batchmill.formats.typed;

/** Converts other floating-point numbers to floats, with the same result as parsing their text. */
public final class Floats {
  /** The bits of a double's fraction that a float lacks. */
  private static final long DROPPED_BITS = (1L << 29) - 1;

  private static final long HALFWAY = 1L << 28;
  private static final int HALF_EXPONENT = 0x7C00;

  private Floats() {}

  /**
   * Returns the nearest float, or NaN if the text has to decide. The text of a double that lies
   * halfway between two floats is slightly off that point, and may round the other way than a cast.
   */
  public static float narrow(double value) {
    boolean halfway = (Double.doubleToRawLongBits(value) & DROPPED_BITS) == HALFWAY;
    boolean subnormal = value != 0 && Math.abs(value) < Float.MIN_NORMAL;
    return halfway || subnormal ? Float.NaN : (float) value;
  }

  /** Returns a 16-bit float exactly. */
  public static float widen(short half) {
    int bits = ((half & 0x8000) << 16) | ((half & 0x7FFF) << 13);
    // The factor corrects the exponent, whose bias is 15 in a half and 127 in a float.
    return (half & HALF_EXPONENT) == HALF_EXPONENT
        ? Float.intBitsToFloat(bits | 0x7F800000)
        : Float.intBitsToFloat(bits) * 0x1p112f;
  }
}
