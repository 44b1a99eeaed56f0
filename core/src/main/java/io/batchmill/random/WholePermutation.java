package io.batchmill.random;

/**
 * Computes all elements of a {@link Permutation}. A round of its Feistel network has only as many
 * inputs as the square root of the size, so their hashes are computed once and then looked up.
 */
public final class WholePermutation {
  /** Below this, the tables cost more than they save. */
  private static final int MIN_SIZE = 128;

  private WholePermutation() {}

  /** Sets {@code out[i]} to {@code Permutation.at(key, size, i)} for each i below the size. */
  public static void fill(long key, int size, int[] out) {
    if (size < MIN_SIZE) {
      for (int i = 0; i < size; i++) {
        out[i] = Permutation.at(key, size, i);
      }
      return;
    }
    int bits = Permutation.bitLength(size - 1);
    int[] hashes = hashes(Seeds.scramble(Seeds.derive(key, size)), bits);
    for (int i = 0; i < size; i++) {
      out[i] = network(hashes, bits, i);
    }
    // This is a loop of its own, so that its unpredictable branch does not hold up the first.
    for (int i = 0; i < size; i++) {
      while (out[i] >= size) {
        out[i] = network(hashes, bits, out[i]);
      }
    }
  }

  /** For each value of the wider half, the hash of each round. */
  private static int[] hashes(long stream, int bits) {
    int rounds = Permutation.rounds(bits);
    int[] hashes = new int[rounds << (bits - bits / 2)];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = (int) Seeds.child(stream, ((i / rounds) << 4) + i % rounds);
    }
    return hashes;
  }

  private static int network(int[] hashes, int bits, int value) {
    int rounds = Permutation.rounds(bits);
    int lowBits = bits / 2;
    int lowMask = (1 << lowBits) - 1;
    int highMask = (1 << (bits - lowBits)) - 1;
    int low = value & lowMask;
    int high = value >> lowBits;
    for (int round = 0; round < rounds; round += 2) {
      high = (high + hashes[low * rounds + round]) & highMask;
      low = (low + hashes[high * rounds + round + 1]) & lowMask;
    }
    return (high << lowBits) | low;
  }
}
