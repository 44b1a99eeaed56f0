package io.batchmill.benchmarks;

import io.batchmill.random.Seeds;
import java.util.stream.LongStream;

/**
 * Generates the benchmarks' graph: R-MAT with (a, b, c, d) = (.57, .19, .19, .05). Each pair of
 * nodes is computed from its index alone.
 */
public record Rmat(int scale, int pairs) {
  /** 16.8 M edges once they are undirected. */
  static final Rmat STANDARD = new Rmat(20, 1 << 23);

  static final Rmat LARGE = new Rmat(23, 10 * STANDARD.pairs());

  /** Returns a pair, with the source in the high half and the destination in the low. */
  public long pair(long index) {
    long key = Seeds.scramble(Seeds.derive(1, index));
    long src = 0;
    long dst = 0;
    for (int bit = 0; bit < scale; bit++) {
      int percent = Seeds.below(Seeds.child(key, bit), 100);
      src = 2 * src + (percent >= 76 ? 1 : 0);
      dst = 2 * dst + ((percent >= 57 && percent < 76) || percent >= 95 ? 1 : 0);
    }
    return src << 32 | dst;
  }

  long[] pairs(long from, int count) {
    return LongStream.range(from, from + count).map(this::pair).toArray();
  }

  /** Returns the pairs of one window, if all pairs are divided evenly among the windows. */
  long[] window(long window, int windows) {
    long from = pairs * window / windows;
    return pairs(from, (int) (pairs * (window + 1) / windows - from));
  }

  public static int src(long pair) {
    return (int) (pair >> 32);
  }

  public static int dst(long pair) {
    return (int) pair;
  }
}
