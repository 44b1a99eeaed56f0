package io.batchmill.text;

import io.batchmill.batch.Tensor;
import io.batchmill.columnar.Column;
import io.batchmill.kernel.Kernels;
import java.util.Arrays;

/** Pads rows of different lengths into matrices of one shape. */
record Padder(Kernels kernels, int[] starts, int width, boolean timeMajor) {
  int cells() {
    return Math.multiplyExact(starts.length - 1, width);
  }

  /** Position {@code t} of a row gets its value {@code t + shift}, or else {@code fill}. */
  Tensor pad(Column values, int shift, int fill) {
    int rows = starts.length - 1;
    int[] shape = timeMajor ? new int[] {width, rows} : new int[] {rows, width};
    int[] low = pad(values.toInts(), shift, fill);
    if (values.min() >= Integer.MIN_VALUE && values.max() <= Integer.MAX_VALUE) {
      return Tensor.of(low, shape);
    }
    // The kernel pads 32-bit values, so the upper halves are padded separately.
    int[] halves = Arrays.stream(values.toLongs()).mapToInt(value -> (int) (value >> 32)).toArray();
    int[] high = pad(halves, shift, fill < 0 ? -1 : 0);
    long[] whole = new long[low.length];
    Arrays.setAll(whole, i -> (long) high[i] << 32 | Integer.toUnsignedLong(low[i]));
    return Tensor.of(whole, shape);
  }

  private int[] pad(int[] values, int shift, int fill) {
    int[] out = new int[cells()];
    kernels.pad(values, starts, starts.length - 1, width, shift, fill, timeMajor, out);
    return out;
  }
}
