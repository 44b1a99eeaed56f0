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

  private final long[] bitmap;
  private final int[] bitsBeforeWord;

  private DenseNodeNumbering(long[] bitmap) {
    this.bitmap = bitmap;
    bitsBeforeWord = new int[bitmap.length + 1];
    for (int word = 0; word < bitmap.length; word++) {
      bitsBeforeWord[word + 1] = bitsBeforeWord[word] + Long.bitCount(bitmap[word]);
    }
  }

  private boolean has(int offset) {
    return (bitmap[offset >>> 6] >>> offset & 1) != 0;
  }

  private int rank(int offset) {
    return bitsBeforeWord[offset >>> 6] + Long.bitCount(bitmap[offset >>> 6] & ~(-1L << offset));
  }

  private int distinct() {
    return bitsBeforeWord[bitmap.length];
  }

  /** Returns the layer that follows the given ones, or empty if the ids lie too far apart. */
  static Optional<SubgraphLayer> layer(
      List<SubgraphLayer> layers, Column neighbours, int[] starts, Table edges) {
    long min = neighbours.min();
    long range = neighbours.max() - min;
    if (range < 0 || range >= Math.min(1 << 30, (long) MAX_IDS_PER_EDGE * neighbours.size())) {
      return Optional.empty();
    }
    int[] from = new int[neighbours.size()];
    long[] bitmap = new long[(int) (range >>> 6) + 1];
    for (int edge = 0; edge < from.length; edge++) {
      from[edge] = (int) (neighbours.get(edge) - min);
    }
    for (int offset : from) {
      bitmap[offset >>> 6] |= 1L << offset;
    }
    DenseNodeNumbering ids = new DenseNodeNumbering(bitmap);
    int[] positionPlusOne = new int[ids.distinct()];
    int knownCount = 0;
    int count = ids.distinct();
    for (SubgraphLayer layer : layers) {
      for (long id : layer.nodes()) {
        knownCount++;
        // A node that is a target twice keeps its first position.
        if (id >= min
            && id <= neighbours.max()
            && ids.has((int) (id - min))
            && positionPlusOne[ids.rank((int) (id - min))] == 0) {
          positionPlusOne[ids.rank((int) (id - min))] = knownCount;
          count--;
        }
      }
    }
    int[] added = ids.number(from, positionPlusOne, knownCount, count);
    long[] nodes = new long[count];
    for (int node = 0; node < count; node++) {
      nodes[node] = min + added[node];
    }
    return Optional.of(
        new SubgraphLayer(
            nodes, Column.constant(count, 0), Column.constant(count, 0), from, starts, edges));
  }

  /**
   * Replaces each offset (an id minus the smallest id) by its node's position, and returns the
   * offsets of the new nodes in order of position.
   */
  private int[] number(int[] offsets, int[] positionPlusOne, int knownCount, int count) {
    int[] added = new int[count + 1];
    int next = 0;
    for (int edge = 0; edge < offsets.length; edge++) {
      int offset = offsets[edge];
      int rank = rank(offset);
      int entry = positionPlusOne[rank];
      int isNew = (entry - 1) >>> 31;
      added[next] = offset;
      next += isNew;
      entry |= -isNew & (knownCount + next);
      positionPlusOne[rank] = entry;
      offsets[edge] = entry - 1;
    }
    return added;
  }
}
