package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.List;
import java.util.Optional;

/**
 * Gives a hop's nodes their positions in the batch when their ids lie close together and all have
 * one type and subgraph. The result equals that of {@link HashNodeNumbering}, but needs no hashing
 * and no branches: a bitmap ranks the ids that occur, and the rank indexes an array that is small
 * enough for the cache.
 */
final class DenseNodeNumbering {
  /** If the ids are sparser than this, counting the bits costs more than hashing would. */
  private static final int MAX_IDS_PER_EDGE = 128;

  private final Column neighbours;

  /** For 32 ids each: which occur, in the lower half, and how many lower ones do, in the upper. */
  private final long[] words;

  /** Each edge's neighbour minus the smallest one. */
  private final int[] offsets;

  private final int distinct;

  private DenseNodeNumbering(Column neighbours) {
    this.neighbours = neighbours;
    words = new long[(int) ((neighbours.max() - neighbours.min()) >>> 5) + 1];
    offsets = neighbours.toOffsets();
    markIds();
    distinct = countIds();
  }

  private void markIds() {
    for (int offset : offsets) {
      words[offset >>> 5] |= 1L << (offset & 31);
    }
  }

  private int countIds() {
    long count = 0;
    for (int i = 0; i < words.length; i++) {
      long bits = words[i];
      words[i] = count << 32 | bits;
      count += Long.bitCount(bits);
    }
    return (int) count;
  }

  private int rank(int offset) {
    long word = words[offset >>> 5];
    return (int) (word >>> 32) + Integer.bitCount((int) word & ~(-1 << offset));
  }

  /** Returns the layer that follows the given ones, or empty if the ids lie too far apart. */
  static Optional<SubgraphLayer> layer(
      List<SubgraphLayer> layers, Column neighbours, int[] starts, Table edges) {
    long range = neighbours.max() - neighbours.min();
    if (range < 0 || range >= Math.min(1 << 30, (long) MAX_IDS_PER_EDGE * neighbours.size())) {
      return Optional.empty();
    }
    DenseNodeNumbering ids = new DenseNodeNumbering(neighbours);
    int[] from = ids.ranks();
    int[] positionPlusOne = new int[ids.distinct + 1];
    int knownCount = layers.stream().mapToInt(layer -> layer.nodes().length).sum();
    // A node that is a target twice keeps its first position, so that one is written last.
    for (int i = layers.size() - 1, first = knownCount; i >= 0; i--) {
      first -= layers.get(i).nodes().length;
      ids.placeKnown(layers.get(i).nodes(), first, positionPlusOne);
    }
    long[] nodes = ids.firstIds(ids.number(from, positionPlusOne, knownCount));
    Column zeros = Column.constant(nodes.length, 0);
    return Optional.of(new SubgraphLayer(nodes, zeros, zeros, from, starts, edges));
  }

  private int[] ranks() {
    int[] ranks = new int[offsets.length];
    for (int edge = 0; edge < ranks.length; edge++) {
      ranks[edge] = rank(offsets[edge]);
    }
    return ranks;
  }

  /** Notes the positions of earlier nodes. Those that are no neighbours go to a spare entry. */
  private void placeKnown(long[] nodes, int first, int[] positionPlusOne) {
    for (int i = nodes.length - 1; i >= 0; i--) {
      if (nodes[i] >= neighbours.min() && nodes[i] <= neighbours.max()) {
        int offset = (int) (nodes[i] - neighbours.min());
        int isAbsent = ((int) words[offset >>> 5] >>> offset & 1) - 1;
        positionPlusOne[(rank(offset) & ~isAbsent) | (distinct & isAbsent)] = first + i + 1;
      }
    }
  }

  /**
   * Replaces each rank by its node's position, moves the offsets of the new nodes to the front, and
   * returns how many those are.
   */
  private int number(int[] ranks, int[] positionPlusOne, int knownCount) {
    int next = 0;
    for (int edge = 0; edge < ranks.length; edge++) {
      int rank = ranks[edge];
      int entry = positionPlusOne[rank];
      int isNew = (entry - 1) >> 31;
      offsets[next] = offsets[edge];
      next -= isNew;
      entry |= isNew & (knownCount + next);
      positionPlusOne[rank] = entry;
      ranks[edge] = entry - 1;
    }
    return next;
  }

  private long[] firstIds(int count) {
    long[] ids = new long[count];
    for (int i = 0; i < count; i++) {
      ids[i] = neighbours.min() + offsets[i];
    }
    return ids;
  }
}
