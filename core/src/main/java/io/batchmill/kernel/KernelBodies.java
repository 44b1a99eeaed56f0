package io.batchmill.kernel;

import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;

/**
 * Computes one element or row of each kernel. Every back end calls these methods, so they keep to
 * the subset of Java that TornadoVM compiles correctly, which docs/kernels.md describes.
 */
public final class KernelBodies {
  /** Floyd's algorithm is quadratic in a row's length and cannot be split across threads. */
  public static final int MAX_FLOYD_LENGTH = 64;

  private KernelBodies() {}

  /** Whether a row is drawn by {@link #drawRow}; the others are drawn by {@link #drawOne}. */
  public static boolean drawsWholeRow(int degree, int length) {
    return length < degree && length <= MAX_FLOYD_LENGTH;
  }

  /** Returns the length if {@link #drawsWholeRow}, and else 0. */
  public static int wholeRowLength(int degree, int length) {
    return length & (((length - degree) & (length - MAX_FLOYD_LENGTH - 1)) >> 31);
  }

  /** Draws a uniform subset with Floyd's algorithm. Its order is not uniform. */
  public static void drawRow(long key, int degree, int start, int length, int[] ranks) {
    long stream = Seeds.scramble(key);
    // A bit for each rank modulo 64 avoids most of the scans for an earlier copy.
    long taken = 0;
    for (int i = 0; i < length; i++) {
      int top = degree - length + i;
      int rank = Seeds.below(Seeds.child(stream, i), top + 1);
      if (((taken >> (rank & 63)) & 1) != 0
          && (degree <= 64 || copies(ranks, start, i, rank) > 0)) {
        rank = top;
      }
      taken |= 1L << (rank & 63);
      ranks[start + i] = rank;
    }
  }

  private static int copies(int[] ranks, int start, int length, int rank) {
    int copies = 0;
    for (int i = 0; i < length; i++) {
      copies += ranks[start + i] == rank ? 1 : 0;
    }
    return copies;
  }

  /** The rank at one position of a long or complete row. */
  public static int drawOne(long key, int degree, int length, int position) {
    return length == degree ? position : Permutation.at(key, degree, position);
  }

  /** 0 if the ascending {@code hidden[from..to)} holds the value, and 1 otherwise. */
  public static byte keep(long value, long[] hidden, int from, int to) {
    if (from >= to) {
      return 1;
    }
    int base = from;
    int count = to - from;
    while (count > 1) {
      int half = count >> 1;
      base += hidden[base + half] <= value ? half : 0;
      count -= half;
    }
    return (byte) (hidden[base] == value ? 0 : 1);
  }

  /** The token at a position of the row {@code tokens[start..end)}, or the fill outside it. */
  public static int padded(int[] tokens, int start, int end, long position, int fill) {
    return position >= 0 && position < end - start ? tokens[start + (int) position] : fill;
  }

  /**
   * Rejects a row that is longer than its degree. Unlike the others, this never runs on a device.
   */
  public static void requireDrawable(int row, int degree, int length) {
    if (length > degree) {
      throw new IllegalArgumentException(
          "row " + row + " asks for " + length + " distinct ranks below " + degree);
    }
  }
}
