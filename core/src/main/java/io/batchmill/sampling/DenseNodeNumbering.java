package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.List;
import java.util.Optional;

/**
 * {@link HashNodeNumbering} for nodes of one type and subgraph whose ids lie close together, as
 * dense ones do. It gives the same positions with no hashing and no branch: a bit for each id ranks
 * the ids that occur, and that rank indexes an array small enough for the cache.
 */
final class DenseNodeNumbering {
  /** Past this, counting the bits costs more than hashing would. */
  private static final int MOST_IDS_PER_EDGE = 128;

  private final long[] occurs;
  private final int[] occurringBefore;

  private DenseNodeNumbering(long[] occurs) {
    this.occurs = occurs;
    occurringBefore = new int[occurs.length + 1];
    for (int word = 0; word < occurs.length; word++) {
      occurringBefore[word + 1] = occurringBefore[word] + Long.bitCount(occurs[word]);
    }
  }

  private boolean has(int offset) {
    return (occurs[offset >>> 6] >>> offset & 1) != 0;
  }

  private int rank(int offset) {
    return occurringBefore[offset >>> 6] + Long.bitCount(occurs[offset >>> 6] & ~(-1L << offset));
  }

  private int distinct() {
    return occurringBefore[occurs.length];
  }

  /** The layer that follows the given ones; empty if the ids lie too far apart. */
  static Optional<SubgraphLayer> layer(
      List<SubgraphLayer> layers, Column neighbours, int[] to, Table edges) {
    long min = neighbours.min();
    long range = neighbours.max() - min;
    if (range < 0 || range >= Math.min(1 << 30, (long) MOST_IDS_PER_EDGE * neighbours.size())) {
      return Optional.empty();
    }
    int[] from = new int[neighbours.size()];
    long[] occurs = new long[(int) (range >>> 6) + 1];
    for (int edge = 0; edge < from.length; edge++) {
      int offset = (int) (neighbours.get(edge) - min);
      from[edge] = offset;
      occurs[offset >>> 6] |= 1L << offset;
    }
    DenseNodeNumbering ids = new DenseNodeNumbering(occurs);
    int[] positionPlusOne = new int[ids.distinct()];
    int known = 0;
    int count = ids.distinct();
    for (SubgraphLayer layer : layers) {
      for (long id : layer.nodes()) {
        known++;
        if (id >= min && id <= neighbours.max() && ids.has((int) (id - min))) {
          positionPlusOne[ids.rank((int) (id - min))] = known;
          count--;
        }
      }
    }
    int[] added = ids.number(from, positionPlusOne, known, count);
    long[] nodes = new long[count];
    for (int node = 0; node < count; node++) {
      nodes[node] = min + added[node];
    }
    return Optional.of(
        new SubgraphLayer(
            nodes, Column.constant(count, 0), Column.constant(count, 0), from, to, edges));
  }

  /**
   * Replaces offsets by positions, and returns those of the new nodes, which follow the known ones.
   */
  private int[] number(int[] offsets, int[] positionPlusOne, int known, int count) {
    int[] added = new int[count + 1];
    int next = 0;
    for (int edge = 0; edge < offsets.length; edge++) {
      int offset = offsets[edge];
      int rank = rank(offset);
      int held = positionPlusOne[rank];
      int isNew = (held - 1) >>> 31;
      added[next] = offset;
      next += isNew;
      held |= -isNew & (known + next);
      positionPlusOne[rank] = held;
      offsets[edge] = held - 1;
    }
    return added;
  }
}
