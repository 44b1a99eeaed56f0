package io.batchmill.random;

/**
 * Derives all randomness by hashing. A random value is a hash of the seed and of what it is for,
 * such as a batch, a hop and a node, so it does not depend on timing or on the subtask.
 */
public final class Seeds {
  private static final long GOLDEN_GAMMA = 0x9E3779B97F4A7C15L;

  private Seeds() {}

  /** The SplitMix64 finalizer. The masks stand in for {@code >>>}, which TornadoVM miscompiles. */
  public static long scramble(long value) {
    long x = (value ^ ((value >> 30) & 0x3FFFFFFFFL)) * 0xBF58476D1CE4E5B9L;
    x = (x ^ ((x >> 27) & 0x1FFFFFFFFFL)) * 0x94D049BB133111EBL;
    return x ^ ((x >> 31) & 0x1FFFFFFFFL);
  }

  /**
   * Derives an independent key for one part of what {@code key} stands for, such as one batch of a
   * window. The key is scrambled first, so that consecutive keys do not derive the same values.
   */
  public static long derive(long key, long part) {
    return child(scramble(key), part);
  }

  public static long derive(long key, String name) {
    long derived = derive(key, name.length());
    for (int i = 0; i < name.length(); i++) {
      derived = derive(derived, name.charAt(i));
    }
    return derived;
  }

  /**
   * Does what {@link #derive(long, long)} does, for loops that scramble their key once beforehand.
   */
  public static long child(long scrambledKey, long part) {
    return scramble(scrambledKey + (part + 1) * GOLDEN_GAMMA);
  }

  /** The key as a number from 0 to bound - 1: the upper half of their unsigned 128-bit product. */
  public static int below(long key, int bound) {
    return (int) belowLong(key, bound);
  }

  /**
   * Does what {@link #below} does in longs only, so that a loop of it can be vectorized. The bound
   * must fit an int.
   */
  public static long belowLong(long key, long bound) {
    long carry = ((key & 0xFFFFFFFFL) * bound) >> 32;
    return (((key >> 32) & 0xFFFFFFFFL) * bound + carry) >> 32;
  }

  /** The key as a number strictly between 0 and 1. */
  public static double fraction(long key) {
    return ((key >>> 12) + 0.5) * 0x1p-52;
  }
}
