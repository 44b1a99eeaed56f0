package io.batchmill.random;

/**
 * Computes single elements of a random permutation without storing it. Devices run this code too,
 * so it keeps to the subset of Java that docs/kernels.md describes.
 */
public final class Permutation {
  /** Small sizes use Fisher-Yates, because a Feistel network on very few bits is biased. */
  private static final int MAX_FISHER_YATES_SIZE = 32;

  private Permutation() {}

  /**
   * Element {@code index} of the permutation of 0 to size - 1 that the key selects, in expected
   * constant time. An index outside that range gives -1.
   */
  public static int at(long key, int size, int index) {
    if (index < 0 || index >= size) {
      return -1;
    }
    long stream = Seeds.scramble(Seeds.derive(key, size));
    return size <= MAX_FISHER_YATES_SIZE
        ? fisherYates(stream, size, index)
        : feistel(stream, size, index);
  }

  /** Follows one element through the swaps of a Fisher-Yates shuffle. */
  private static int fisherYates(long stream, int size, int index) {
    int position = index;
    for (int last = Math.max(index, 1); last < size; last++) {
      int other = Seeds.below(Seeds.child(stream, last), last + 1);
      if (position == last || position == other) {
        position = last + other - position;
      }
    }
    return position;
  }

  /**
   * Applies a Feistel network over the next power of two until it lands below size, which takes
   * under two passes on average. Halves are added, because XOR reaches only even permutations.
   */
  private static int feistel(long stream, int size, int index) {
    int bits = bitLength(size - 1);
    int lowBits = bits >> 1;
    int lowMask = (1 << lowBits) - 1;
    int highMask = (1 << (bits - lowBits)) - 1;
    int rounds = rounds(bits);
    int value = index;
    do {
      int low = value & lowMask;
      int high = value >> lowBits;
      for (int round = 0; round < rounds; round += 2) {
        high = (high + ((int) Seeds.child(stream, (low << 4) + round) & highMask)) & highMask;
        low = (low + ((int) Seeds.child(stream, (high << 4) + round + 1) & lowMask)) & lowMask;
      }
      value = (high << lowBits) | low;
    } while (value >= size);
    return value;
  }

  /** Narrow halves collide more often, so they take more rounds to separate two inputs. */
  static int rounds(int bits) {
    return bits < 10 ? 12 : bits < 16 ? 8 : 6;
  }

  static int bitLength(int positive) {
    int top = positive > 0xFFFF ? 16 : 0;
    top += (positive >> top) > 0xFF ? 8 : 0;
    top += (positive >> top) > 0xF ? 4 : 0;
    top += (positive >> top) > 0x3 ? 2 : 0;
    top += (positive >> top) > 0x1 ? 1 : 0;
    return top + 1;
  }
}
