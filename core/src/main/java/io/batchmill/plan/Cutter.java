package io.batchmill.plan;

import io.batchmill.PublicApi;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Cuts the rows of one group into batches. */
@FunctionalInterface
@PublicApi
public interface Cutter {
  /**
   * The full batches, and the rest.
   *
   * @param leftover too few rows for a batch, taken from the end of those given where there is a
   *     choice
   */
  record Cuts(List<int[]> full, int[] leftover) {}

  Cuts cut(int[] rows);

  /** Cuts a leftover that is to be emitted into short batches. */
  default List<int[]> cutLeftover(int[] leftover) {
    return List.of(leftover);
  }

  static Cutter bySize(int size) {
    if (size < 1) {
      throw new IllegalArgumentException("the batch size must be at least 1, not " + size);
    }
    return rows -> {
      List<int[]> full = new ArrayList<>();
      int from = 0;
      for (; rows.length - from >= size; from += size) {
        full.add(Arrays.copyOfRange(rows, from, from + size));
      }
      return new Cuts(full, Arrays.copyOfRange(rows, from, rows.length));
    };
  }
}
