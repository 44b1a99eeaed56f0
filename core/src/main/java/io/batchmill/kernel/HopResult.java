package io.batchmill.kernel;

import java.util.List;

/**
 * What one hop of a {@link HopRequest} sampled for one batch.
 *
 * @param starts where the edges of each node of the previous layer start, and where the last end
 * @param from each edge's neighbour as a position among the batch's nodes; empty if not numbered
 * @param nodes the new nodes in order of position or, if not numbered, each edge's neighbour
 * @param types those of the new nodes; empty if nodes have one type or are not numbered
 * @param columns for each column that the request names, each edge's value
 * @param excluded how many of the drawn edges were hidden
 */
public record HopResult(
    int[] starts, int[] from, long[] nodes, int[] types, List<long[]> columns, long excluded) {}
