package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.columnar.ListColumn;
import io.batchmill.random.Permutation;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CpuKernelsTest {
  private final Kernels kernels = new CpuKernels();

  private int[] draw(long key, int degree, int length) {
    int[] ranks = new int[length];
    kernels.draw(new long[] {key}, new int[] {degree}, new int[] {0, length}, 1, ranks);
    return ranks;
  }

  private static void assertUniform(long[] counts) {
    double[] expected = new double[counts.length];
    Arrays.fill(expected, 1);
    assertThat(new ChiSquareTest().chiSquareTest(expected, counts)).isGreaterThan(1e-4);
  }

  @Test
  void shuffleFillsOnlyItsPrefix() {
    int[] out = new int[101];
    out[100] = -9;
    kernels.shuffle(5, 100, out);
    assertThat(out)
        .startsWith(IntStream.range(0, 100).map(i -> Permutation.at(5, 100, i)).toArray())
        .endsWith(-9);
  }

  @Test
  void rowsAreDistinctInRangeAndIndependentOfEachOther() {
    Random random = new Random(1);
    int rows = 2000;
    long[] keys = random.longs(rows).toArray();
    int[] degrees = new int[rows];
    int[] starts = new int[rows + 1];
    for (int row = 0; row < rows; row++) {
      int length = random.nextInt(90);
      degrees[row] = row % 9 == 0 ? Integer.MAX_VALUE : length + random.nextInt(60);
      starts[row + 1] = starts[row] + length;
    }
    int[] ranks = new int[starts[rows]];
    kernels.draw(keys, degrees, starts, rows, ranks);
    for (int row = 0; row < rows; row++) {
      int degree = degrees[row];
      int[] drawn = Arrays.copyOfRange(ranks, starts[row], starts[row + 1]);
      assertThat(drawn).isEqualTo(draw(keys[row], degree, drawn.length));
      assertThat(Arrays.stream(drawn).filter(rank -> rank >= 0 && rank < degree).distinct().count())
          .isEqualTo(drawn.length);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "10, 5", "10, 500", "64, 40", "3, 2147483644"})
  void manyRowsOfOneLengthGetWhatEachWouldAlone(int length, int maxSpare) {
    Random random = new Random(length);
    int rows = 300;
    long[] keys = random.longs(rows).toArray();
    int[] degrees = random.ints(rows, 0, maxSpare).map(spare -> length + 1 + spare).toArray();
    int[] ranks = new int[rows * length];
    kernels.draw(keys, degrees, ListColumn.starts(rows, row -> length), rows, ranks);

    int[] expected = new int[ranks.length];
    for (int row = 0; row < rows; row++) {
      KernelBodies.drawRow(keys[row], degrees[row], row * length, length, expected);
    }
    assertThat(ranks).isEqualTo(expected);
  }

  @Test
  void aCompleteRowIsInOrderAndALongerOneIsRefused() {
    assertThat(draw(3, 4, 4)).containsExactly(0, 1, 2, 3);
    assertThat(draw(3, 100, 100)).isSorted();
    assertThatThrownBy(() -> draw(3, 4, 5)).hasMessage("row 0 asks for 5 distinct ranks below 4");
  }

  @ParameterizedTest
  @CsvSource({"7, 3, 35", "70, 2, 2415", "70, 69, 70"})
  void everySubsetIsEquallyLikely(int degree, int length, int subsets) {
    Map<BitSet, Long> counts = new HashMap<>();
    for (int key = 0; key < subsets * 100; key++) {
      BitSet subset = new BitSet();
      Arrays.stream(draw(key, degree, length)).forEach(subset::set);
      counts.merge(subset, 1L, Long::sum);
    }
    assertThat(counts).hasSize(subsets);
    assertUniform(counts.values().stream().mapToLong(Long::longValue).toArray());
  }

  @Test
  void aHugeDegreeHasNoRoundingBias() {
    // Scaling only 32 random bits to this degree would favour two residues out of three.
    long[] residues = new long[3];
    for (int key = 0; key < 30_000; key++) {
      residues[draw(key, 3 << 29, 1)[0] % 3]++;
    }
    assertUniform(residues);
  }

  @Test
  void exclusionAgreesWithAHashSet() {
    Random random = new Random(2);
    long[] pool =
        LongStream.concat(
                random.longs(3000), LongStream.of(Long.MIN_VALUE, -1, 0, 0, Long.MAX_VALUE))
            .sorted()
            .toArray();
    int rows = 400;
    int[] starts = new int[rows + 1];
    int[] from = new int[rows];
    int[] to = new int[rows];
    for (int row = 0; row < rows; row++) {
      starts[row + 1] = starts[row] + random.nextInt(row % 5 == 0 ? 4000 : 12);
      int count = row == 0 ? pool.length : random.nextInt(row % 3 == 0 ? pool.length : 4);
      from[row] = random.nextInt(pool.length - count + 1);
      to[row] = from[row] + count;
    }
    long[] values =
        random
            .ints(starts[rows], 0, pool.length)
            .mapToLong(i -> pool[i] + random.nextInt(2))
            .toArray();
    byte[] expected = new byte[values.length + 1];
    for (int row = 0; row < rows; row++) {
      Set<Long> hidden =
          Arrays.stream(pool, from[row], to[row]).boxed().collect(Collectors.toSet());
      for (int i = starts[row]; i < starts[row + 1]; i++) {
        expected[i] = (byte) (hidden.contains(values[i]) ? 0 : 1);
      }
    }
    byte[] keep = new byte[values.length + 1];
    kernels.exclude(values, starts, rows, pool, from, to, keep);
    assertThat(keep).isEqualTo(expected);
  }

  @Test
  void paddingShiftsCutsAndTransposes() {
    int[] tokens = {0, 1, 2, 3, 4, 5, 6, 7};
    int[] starts = {0, 3, 3, 8};
    int[] out = new int[12];
    kernels.pad(tokens, starts, 3, 4, 0, -1, false, out);
    assertThat(out).containsExactly(0, 1, 2, -1, -1, -1, -1, -1, 3, 4, 5, 6);
    kernels.pad(tokens, starts, 3, 4, 1, -1, true, out);
    assertThat(out).containsExactly(1, -1, 4, 2, -1, 5, -1, -1, 6, -1, -1, 7);
    kernels.pad(tokens, starts, 3, 4, -2, 9, false, out);
    assertThat(out).containsExactly(9, 9, 0, 1, 9, 9, 9, 9, 9, 9, 3, 4);
  }
}
