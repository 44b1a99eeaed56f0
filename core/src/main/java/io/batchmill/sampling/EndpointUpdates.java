package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** Makes a feed's edges into updates of one of their ends. */
final class EndpointUpdates {
  private EndpointUpdates() {}

  /** The same edges, seen from the column {@code node}. */
  static EdgeUpdates view(Table edges, int node, int neighbour, Column relations, Column edgeSets) {
    return EdgeUpdates.of(
        edges.column(RowBlock.TIME),
        edges.column(RowBlock.POSITION),
        edges.column(EdgeColumns.OPERATION),
        edgeSets,
        edges.column(node),
        edges.column(neighbour),
        relations,
        edges.column(EdgeColumns.ID),
        edges.column(EdgeColumns.WEIGHT));
  }

  static EdgeUpdates both(EdgeUpdates one, EdgeUpdates other) {
    return other.size() == 0
        ? one
        : new EdgeUpdates(Table.concat(List.of(one.table(), other.table())));
  }

  /**
   * Two views of the same edges: all of the first, each followed by the second where it is
   * mirrored. That is input order already, which spares a sort.
   */
  static EdgeUpdates bothWays(
      EdgeUpdates forward, Supplier<EdgeUpdates> backward, IntPredicate isMirrored) {
    boolean[] mirrored = new boolean[forward.size()];
    boolean any = false;
    for (int edge = 0; edge < mirrored.length; edge++) {
      mirrored[edge] = isMirrored.test(edge);
      any |= mirrored[edge];
    }
    return any
        ? new EdgeUpdates(forward.table().interleave(backward.get().table(), mirrored))
        : forward;
  }
}
