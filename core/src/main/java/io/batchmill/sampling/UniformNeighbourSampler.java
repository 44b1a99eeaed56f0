package io.batchmill.sampling;

import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.ListColumn;
import io.batchmill.input.FeedLimit;
import io.batchmill.kernel.Kernels;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * Draws a uniform subset of each row's visible edges, in time that does not grow with its degree.
 */
record UniformNeighbourSampler(
    Neighbourhoods near, int[] wanted, long[] keys, TargetExclusion exclusion, Kernels kernels) {
  SampledEdges draw() {
    int rows = wanted.length;
    int[] degrees = new int[rows];
    IntArrayList hiding = new IntArrayList();
    long edges = 0;
    for (int row = 0; row < rows; row++) {
      degrees[row] = near.degree(row);
      edges += wanted[row];
      if (exclusion.hiddenCount(row) > 0 && wanted[row] > 0) {
        hiding.add(row);
      }
    }
    FeedLimit.BATCH_EDGES.check(edges);
    int[] hidingRows = hiding.toIntArray();
    int[][] avoiding = new int[hiding.isEmpty() ? 0 : rows][];
    int[] unsettled = hidingRows;
    for (int attempt = 0; unsettled.length > 0; attempt++) {
      unsettled = drawAroundHidden(unsettled, attempt, avoiding);
    }
    int[] lengths = wanted.clone();
    for (int row : hidingRows) {
      lengths[row] = avoiding[row].length;
      // A row that is as long as its degree costs the kernel nothing.
      degrees[row] = lengths[row];
    }
    int[] starts = ListColumn.starts(lengths);
    int[] ranks = new int[starts[rows]];
    kernels.draw(keys, degrees, starts, rows, ranks);
    for (int row : hidingRows) {
      System.arraycopy(avoiding[row], 0, ranks, starts[row], lengths[row]);
    }
    return new SampledEdges(starts, ranks);
  }

  /**
   * Draws spares for the hidden edges. Parallel copies of a target may use up more than that; such
   * rows are returned, and their next attempt draws twice as many.
   */
  private int[] drawAroundHidden(int[] rows, int attempt, int[][] chosen) {
    int[] degrees = Arrays.stream(rows).map(near::degree).toArray();
    long[] attemptKeys =
        Arrays.stream(rows).mapToLong(row -> Seeds.derive(keys[row], attempt)).toArray();
    int[] starts =
        ListColumn.starts(
            rows.length,
            i ->
                (int)
                    Math.min(
                        degrees[i],
                        ((long) wanted[rows[i]] + exclusion.hiddenCount(rows[i])) << attempt));
    int[] ranks = new int[starts[rows.length]];
    kernels.draw(attemptKeys, degrees, starts, rows.length, ranks);
    byte[] visible = exclusion.visible(rows, starts, near.pick(rows, starts, ranks));
    IntArrayList unsettled = new IntArrayList();
    for (int i = 0; i < rows.length; i++) {
      int end = starts[i];
      for (int at = starts[i]; at < starts[i + 1]; at++) {
        ranks[end] = ranks[at];
        end += visible[at];
      }
      if (end - starts[i] < wanted[rows[i]] && starts[i + 1] - starts[i] < degrees[i]) {
        unsettled.add(rows[i]);
        continue;
      }
      // The drawn set is uniform but its order is not, so the spares must go at random.
      long spareKey = Seeds.derive(attemptKeys[i], "spares");
      for (int size = end - starts[i]; size > wanted[rows[i]]; size--) {
        ranks[starts[i] + Seeds.below(Seeds.derive(spareKey, size), size)] = ranks[--end];
      }
      chosen[rows[i]] = Arrays.copyOfRange(ranks, starts[i], end);
    }
    return unsettled.toIntArray();
  }
}
