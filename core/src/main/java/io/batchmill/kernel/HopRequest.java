package io.batchmill.kernel;

import java.util.List;

/**
 * Asks a device for uniformly drawn hops of several batches.
 *
 * @param edgeSetsOfType for each node type, the edge sets that its nodes draw from, in order
 * @param numbersNodes false only for a single hop, whose neighbours are then returned as ids
 * @param neighbourTypes by relation, then by the type of the node that draws; empty if nodes have
 *     one type or are not numbered
 * @param columns the columns of {@link FlatSegment} to return for each edge, besides its neighbour
 */
public record HopRequest(
    List<List<EdgeSet>> edgeSetsOfType,
    int hops,
    boolean numbersNodes,
    int[] neighbourTypes,
    HiddenBy hiddenBy,
    int[] columns,
    List<Batch> batches) {
  /** The most batches that one request may have. */
  public static final int MAX_BATCHES = 64;

  /** Several batches return about this many values at most, as all are on the heap at once. */
  public static final long MAX_VALUES = 1 << 24;

  /** What the hidden values of a batch are. */
  public enum HiddenBy {
    NEIGHBOUR,
    ID,
    /** {@link HopBodies#hiddenKey} of both. */
    KEY
  }

  /**
   * The edges that some nodes draw from.
   *
   * @param number is hashed into the random keys
   * @param fanouts for each hop; the largest int takes all edges
   * @param shards each shard's segments, oldest first
   */
  public record EdgeSet(int number, int[] fanouts, List<List<FlatSegment>> shards) {}

  /**
   * The seed nodes of one batch.
   *
   * @param hiddenStarts where each seed's hidden values start, and where the last one's end
   * @param hidden ascending for each seed. The first hop passes over the edges that have one of
   *     these values, and the batch's relation or its reverse
   * @param keys the scrambled random key of each hop
   */
  public record Batch(
      long[] ids,
      int[] types,
      int[] hiddenStarts,
      long[] hidden,
      int relation,
      int reverse,
      long[] keys) {}

  public HopRequest first(int count) {
    return new HopRequest(
        edgeSetsOfType,
        hops,
        numbersNodes,
        neighbourTypes,
        hiddenBy,
        columns,
        batches.subList(0, count));
  }
}
