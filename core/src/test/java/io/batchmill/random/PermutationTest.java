package io.batchmill.random;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ChiSquaredDistribution;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.apache.commons.math3.util.CombinatoricsUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PermutationTest {
  private static int[] whole(long key, int size) {
    return IntStream.range(0, size).map(i -> Permutation.at(key, size, i)).toArray();
  }

  private static void assertUniform(long[] counts) {
    double[] expected = new double[counts.length];
    Arrays.fill(expected, 1);
    assertThat(new ChiSquareTest().chiSquareTest(expected, counts)).isGreaterThan(1e-4);
  }

  @Test
  void everySizeIsABijection() {
    for (int size :
        IntStream.concat(IntStream.range(0, 300), IntStream.of(4096, 65_537)).toArray()) {
      int[] values = whole(Seeds.derive(3, size), size);
      Arrays.sort(values);
      assertThat(values).isEqualTo(IntStream.range(0, size).toArray());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 33, 127, 128, 129, 512, 513, 4096, 32_768, 32_769, 200_000})
  void theWholePermutationHasTheSameElements(int size) {
    int[] values = new int[size];
    WholePermutation.fill(size + 5, size, values);
    assertThat(values).isEqualTo(whole(size + 5, size));
  }

  @Test
  void anIndexOutsideGivesMinusOne() {
    assertThat(Permutation.at(1, 100, 100)).isEqualTo(-1);
    assertThat(Permutation.at(1, 100, -5)).isEqualTo(-1);
    assertThat(Permutation.at(1, 0, 0)).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6})
  void wholePermutationsAreEquallyLikely(int size) {
    Map<String, Long> counts = new HashMap<>();
    for (int key = 0; key < 72_000; key++) {
      counts.merge(Arrays.toString(whole(key, size)), 1L, Long::sum);
    }
    assertThat(counts).hasSize((int) CombinatoricsUtils.factorial(size));
    assertUniform(counts.values().stream().mapToLong(Long::longValue).toArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6, 32, 33, 64, 128})
  void oddAndEvenPermutationsAreEquallyLikely(int size) {
    long[] counts = new long[2];
    for (int key = 0; key < 4000; key++) {
      int[] values = whole(key, size);
      int inversions = 0;
      for (int i = 0; i < size; i++) {
        for (int j = 0; j < i; j++) {
          inversions += values[j] > values[i] ? 1 : 0;
        }
      }
      counts[inversions % 2]++;
    }
    assertUniform(counts);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 32, 33, 64, 65, 100, 257})
  void everyValueIsEquallyLikelyAtEveryPosition(int size) {
    long[][] counts = new long[size][size];
    for (int key = 0; key < 30 * size; key++) {
      for (int i = 0; i < size; i++) {
        counts[i][Permutation.at(key, size, i)]++;
      }
    }
    // Each permutation fills one cell per row and column, which inflates the statistic this much.
    double statistic = new ChiSquareTest().chiSquare(counts) * (size - 1) / size;
    assertThat(
            new ChiSquaredDistribution((size - 1.0) * (size - 1)).cumulativeProbability(statistic))
        .isLessThan(1 - 1e-4);
  }

  @ParameterizedTest
  @ValueSource(ints = {33, 64, 513, 1024, 40_000})
  void neighbouringPositionsAreUnrelated(int size) {
    long[] gaps = new long[size - 1];
    for (int key = 0; key < 400_000; key++) {
      gaps[Math.floorMod(Permutation.at(key, size, 1) - Permutation.at(key, size, 0), size) - 1]++;
    }
    assertUniform(gaps);
  }

  @ParameterizedTest
  @ValueSource(ints = {1 << 20, 1_500_000_000, Integer.MAX_VALUE})
  void aPrefixOfAHugePermutationSpreadsEvenly(int size) {
    int[] prefix = IntStream.range(0, 20_000).map(i -> Permutation.at(-7, size, i)).toArray();
    long[] counts = new long[64];
    Arrays.stream(prefix).forEach(value -> counts[(int) (64L * value / size)]++);
    assertThat(Arrays.stream(prefix).distinct().count()).isEqualTo(prefix.length);
    assertUniform(counts);
  }
}
