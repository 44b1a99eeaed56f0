package io.batchmill.kernel;

import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.ListColumn;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Names the methods of {@link Kernels}, and makes synthetic input to time each of them on. */
public enum Kernel {
  SHUFFLE,
  DRAW,
  EXCLUDE,
  PAD;

  private static final int ROW_LENGTH = 10;
  private static final int HIDDEN_COUNT = 2_000;

  /** A call on prepared input, which can be repeated. */
  public record Workload(Consumer<Kernels> call, IntSupplier hashOfOutput) {}

  public Workload workload(int elements) {
    SplittableRandom random = new SplittableRandom(1);
    int rows = elements / ROW_LENGTH;
    if (this == EXCLUDE) {
      long[] values = random.longs(elements, 0, 1 << 24).toArray();
      long[] hidden = random.longs(HIDDEN_COUNT, 0, 1 << 24).sorted().toArray();
      byte[] keep = new byte[elements];
      return new Workload(
          kernels ->
              kernels.exclude(
                  values,
                  new int[] {0, elements},
                  1,
                  hidden,
                  new int[] {0},
                  new int[] {HIDDEN_COUNT},
                  keep),
          () -> Arrays.hashCode(keep));
    }
    int[] out = new int[elements];
    IntSupplier hash = () -> Arrays.hashCode(out);
    if (this == SHUFFLE) {
      return new Workload(kernels -> kernels.shuffle(1, elements, out), hash);
    }
    if (this == DRAW) {
      long[] keys = random.longs(rows).toArray();
      int[] degrees = random.ints(rows, ROW_LENGTH + 1, 1000).toArray();
      int[] starts = ListColumn.starts(rows, row -> ROW_LENGTH);
      return new Workload(kernels -> kernels.draw(keys, degrees, starts, rows, out), hash);
    }
    int[] starts = ListColumn.starts(rows, row -> 1 + row % ROW_LENGTH);
    int[] tokens = IndexSort.identity(starts[rows]);
    return new Workload(
        kernels -> kernels.pad(tokens, starts, rows, ROW_LENGTH, 0, -1, false, out), hash);
  }
}
