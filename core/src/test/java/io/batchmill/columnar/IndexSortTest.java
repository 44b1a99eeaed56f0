package io.batchmill.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IndexSortTest {
  @Test
  void itIsAStableSortAtAnySizeAndRange() {
    SplittableRandom random = new SplittableRandom(1);
    for (int shift = 0; shift < 64; shift++) {
      int dropped = shift;
      long[] keys =
          random
              .longs(random.nextInt(1 << random.nextInt(1, 13)))
              .map(key -> key >> dropped)
              .toArray();
      int[] expected =
          IntStream.range(0, keys.length)
              .boxed()
              .sorted(Comparator.comparingLong(index -> keys[index]))
              .mapToInt(index -> index)
              .toArray();
      assertThat(IndexSort.ascending(keys)).isEqualTo(expected);
    }
  }
}
