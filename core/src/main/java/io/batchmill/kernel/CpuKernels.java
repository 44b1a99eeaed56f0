package io.batchmill.kernel;

import io.batchmill.random.WholePermutation;
import java.util.Arrays;

/** Runs the kernels as plain Java loops on the calling thread. */
public final class CpuKernels implements Kernels {
  private static final int MIN_ROWS_TO_VECTORIZE = 64;

  private final BloomFilter filter = new BloomFilter();

  @Override
  public String name() {
    return "cpu";
  }

  @Override
  public void shuffle(long key, int size, int[] out) {
    WholePermutation.fill(key, size, out);
  }

  @Override
  public void draw(long[] keys, int[] degrees, int[] starts, int rows, int[] ranks) {
    VectorizedDraw vectorized = null;
    for (int row = 0; row < rows; row++) {
      int start = starts[row];
      int length = starts[row + 1] - start;
      int degree = degrees[row];
      if (KernelBodies.drawsWholeRow(degree, length)) {
        if (vectorized == null && rows >= MIN_ROWS_TO_VECTORIZE) {
          vectorized = new VectorizedDraw(length, ranks);
        }
        if (vectorized != null && vectorized.length() == length) {
          vectorized.add(keys[row], degree, start);
        } else {
          KernelBodies.drawRow(keys[row], degree, start, length, ranks);
        }
      } else {
        KernelBodies.requireDrawable(row, degree, length);
        for (int i = 0; i < length; i++) {
          ranks[start + i] = KernelBodies.drawOne(keys[row], degree, length, i);
        }
      }
    }
    if (vectorized != null) {
      vectorized.flush();
    }
  }

  @Override
  public void exclude(
      long[] values,
      int[] starts,
      int rows,
      long[] hidden,
      int[] hiddenFrom,
      int[] hiddenTo,
      byte[] keep) {
    Arrays.fill(keep, 0, rows == 0 ? 0 : starts[rows], (byte) 1);
    for (int row = 0; row < rows; row++) {
      int from = hiddenFrom[row];
      int to = hiddenTo[row];
      if (from >= to) {
        continue;
      }
      int start = starts[row];
      int end = starts[row + 1];
      if (BloomFilter.paysOff(end - start, to - from)) {
        excludeFiltered(values, start, end, hidden, from, to, keep);
      } else {
        for (int i = start; i < end; i++) {
          keep[i] = KernelBodies.keep(values[i], hidden, from, to);
        }
      }
    }
  }

  private void excludeFiltered(
      long[] values, int start, int end, long[] hidden, int from, int to, byte[] keep) {
    filter.reset(hidden, from, to);
    for (int i = filter.nextCandidate(values, start, end);
        i < end;
        i = filter.nextCandidate(values, i + 1, end)) {
      keep[i] = KernelBodies.keep(values[i], hidden, from, to);
    }
  }

  @Override
  public void pad(
      int[] tokens,
      int[] starts,
      int rows,
      int width,
      int shift,
      int fill,
      boolean timeMajor,
      int[] out) {
    int rowStride = timeMajor ? 1 : width;
    int columnStride = timeMajor ? rows : 1;
    for (int row = 0; row < rows; row++) {
      int start = starts[row];
      int end = starts[row + 1];
      for (int column = 0; column < width; column++) {
        out[row * rowStride + column * columnStride] =
            KernelBodies.padded(tokens, start, end, (long) column + shift, fill);
      }
    }
  }
}
