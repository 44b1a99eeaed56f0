package io.batchmill.sampling;

import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.columnar.ListColumn;
import io.batchmill.input.FeedLimit;
import io.batchmill.kernel.HopBodies;
import io.batchmill.kernel.Kernels;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * Samples a uniform subset of each node's visible edges. It draws ranks and reads only those edges,
 * so its time does not grow with the node's degree.
 */
record UniformNeighbourSampler(
    Neighbourhoods neighbourhoods,
    int[] wanted,
    long[] randomKeys,
    TargetExclusion exclusion,
    Kernels kernels) {
  SelectedEdges draw() {
    int rows = wanted.length;
    int[] degrees = new int[rows];
    IntArrayList withHidden = new IntArrayList();
    long edges = 0;
    for (int row = 0; row < rows; row++) {
      degrees[row] = neighbourhoods.degree(row);
      edges += wanted[row];
      if (exclusion.hiddenCount(row) > 0 && wanted[row] > 0) {
        withHidden.add(row);
      }
    }
    FeedLimit.BATCH_EDGES.check(edges);
    int[] rowsWithHidden = withHidden.toIntArray();
    int[][] visibleRanks = new int[withHidden.isEmpty() ? 0 : rows][];
    int[] unfinished = rowsWithHidden;
    for (int attempt = 0; unfinished.length > 0; attempt++) {
      unfinished = drawVisible(unfinished, attempt, visibleRanks);
    }
    int[] lengths = wanted.clone();
    for (int row : rowsWithHidden) {
      lengths[row] = visibleRanks[row].length;
      // This row is already drawn. The kernel skips a row whose fanout equals its degree.
      degrees[row] = lengths[row];
    }
    int[] starts = ListColumn.starts(lengths);
    int[] ranks = new int[starts[rows]];
    kernels.draw(randomKeys, degrees, starts, rows, ranks);
    for (int row : rowsWithHidden) {
      System.arraycopy(visibleRanks[row], 0, ranks, starts[row], lengths[row]);
    }
    return neighbourhoods.selectInAllRows(starts, ranks);
  }

  /**
   * Draws extra edges to make up for hidden ones, and keeps the visible ones. Returns the rows that
   * still have too few, as when a target has parallel edges. Their next attempt draws twice as
   * many.
   */
  private int[] drawVisible(int[] rows, int attempt, int[][] chosen) {
    int[] degrees = new int[rows.length];
    long[] attemptKeys = new long[rows.length];
    int[] starts = new int[rows.length + 1];
    for (int i = 0; i < rows.length; i++) {
      degrees[i] = neighbourhoods.degree(rows[i]);
      attemptKeys[i] = Seeds.derive(randomKeys[rows[i]], attempt);
      starts[i + 1] =
          Math.addExact(
              starts[i],
              HopBodies.lengthWithSpares(
                  degrees[i], wanted[rows[i]], exclusion.hiddenCount(rows[i]), attempt));
    }
    long[] discardKeys = new long[rows.length];
    Arrays.setAll(discardKeys, i -> HopBodies.discardKey(attemptKeys[i]));
    int[] ranks = new int[starts[rows.length]];
    kernels.draw(attemptKeys, degrees, starts, rows.length, ranks);
    byte[] visible = exclusion.visible(rows, starts, neighbourhoods.select(rows, starts, ranks));
    IntArrayList unfinished = new IntArrayList();
    for (int i = 0; i < rows.length; i++) {
      int end = starts[i];
      for (int at = starts[i]; at < starts[i + 1]; at++) {
        ranks[end] = ranks[at];
        end += visible[at];
      }
      if (end - starts[i] < wanted[rows[i]] && starts[i + 1] - starts[i] < degrees[i]) {
        unfinished.add(rows[i]);
        continue;
      }
      // The drawn set is uniform but its order is not, so the extra edges are discarded at random.
      for (int size = end - starts[i]; size > wanted[rows[i]]; size--) {
        ranks[starts[i] + HopBodies.discarded(discardKeys[i], size)] = ranks[--end];
      }
      chosen[rows[i]] = Arrays.copyOfRange(ranks, starts[i], end);
    }
    return unfinished.toIntArray();
  }
}
