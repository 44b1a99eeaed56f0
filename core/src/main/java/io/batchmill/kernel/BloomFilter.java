package io.batchmill.kernel;

import io.batchmill.random.Seeds;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * A reusable Bloom filter that sets a few bits of a single word for each member. It lets the
 * exclude kernel skip the binary search for most values.
 */
final class BloomFilter {
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
  private static final int MIN_WORDS = 16;
  private static final int MAX_WORDS = 1 << 20;

  /** Looking the bits up is faster than shifting them into place. */
  private static final long[] PATTERNS =
      LongStream.range(0, 1 << 10)
          .map(Seeds::scramble)
          .map(bits -> 1L << bits | 1L << (bits >>> 6) | 1L << (bits >>> 12))
          .toArray();

  private long[] words = new long[0];

  /** Whether filling the filter costs less than the searches that it saves. */
  static boolean paysOff(int lookups, int members) {
    return lookups >= 64 && members > 1 && lookups >= members / 8;
  }

  /** Makes {@code members[from..to)} the only members, at 64 to 128 bits each. */
  void reset(long[] members, int from, int to) {
    int wordCount =
        Integer.highestOneBit(Math.max(MIN_WORDS, 2 * Math.min(to - from, MAX_WORDS) - 1));
    if (words.length != wordCount) {
      words = new long[wordCount];
    } else {
      Arrays.fill(words, 0);
    }

    for (int i = from; i < to; i++) {
      long hash = members[i] * MULTIPLIER;
      words[wordOf(hash)] |= bitsOf(hash);
    }
  }

  /** The first index in {@code [from, to)} whose value may be a member, or {@code to}. */
  int nextCandidate(long[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      long hash = values[i] * MULTIPLIER;
      if ((~words[wordOf(hash)] & bitsOf(hash)) == 0) {
        return i;
      }
    }
    return to;
  }

  private int wordOf(long hash) {
    // Masking by the length lets the compiler drop the bounds check.
    return (int) (hash >>> 44) & (words.length - 1);
  }

  private static long bitsOf(long hash) {
    return PATTERNS[(int) (hash >>> 34) & (PATTERNS.length - 1)];
  }
}
