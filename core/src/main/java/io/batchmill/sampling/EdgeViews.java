package io.batchmill.sampling;

import io.batchmill.adjacency.Updates;
import io.batchmill.graph.Edges;
import io.batchmill.window.Rows;
import io.batchmill.wire.Column;
import io.batchmill.wire.Table;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** Makes a feed's edges into updates of one of their ends. */
final class EdgeViews {
  private EdgeViews() {}

  /** The same edges, seen from the column {@code node}. */
  static Updates view(Table edges, int node, int neighbour, Column relations, Column lanes) {
    return Updates.of(
        edges.column(Rows.TIME),
        edges.column(Rows.POSITION),
        edges.column(Edges.OPERATION),
        lanes,
        edges.column(node),
        edges.column(neighbour),
        relations,
        edges.column(Edges.ID),
        edges.column(Edges.WEIGHT));
  }

  static Updates both(Updates one, Updates other) {
    return other.size() == 0 ? one : new Updates(Table.concat(List.of(one.table(), other.table())));
  }

  /**
   * Two views of the same edges: all of the first, each followed by the second where it is
   * mirrored. That is input order already, which spares a sort.
   */
  static Updates bothWays(Updates forward, Supplier<Updates> backward, IntPredicate isMirrored) {
    boolean[] mirrored = new boolean[forward.size()];
    boolean any = false;
    for (int edge = 0; edge < mirrored.length; edge++) {
      mirrored[edge] = isMirrored.test(edge);
      any |= mirrored[edge];
    }
    return any
        ? new Updates(forward.table().interleave(backward.get().table(), mirrored))
        : forward;
  }
}
