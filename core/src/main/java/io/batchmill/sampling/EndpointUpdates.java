package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** Turns a feed's edge rows into {@link EdgeUpdates}, which belong to one endpoint of each edge. */
final class EndpointUpdates {
  private EndpointUpdates() {}

  /** Files each edge under the endpoint in the column {@code node}. */
  static EdgeUpdates keyedByEndpoint(
      Table edges, int node, int neighbour, Column relations, Column edgeSets) {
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

  static EdgeUpdates concat(EdgeUpdates one, EdgeUpdates other) {
    return other.size() == 0
        ? one
        : new EdgeUpdates(Table.concat(List.of(one.table(), other.table())));
  }

  /**
   * Returns each forward update, followed by its backward one if the edge is mirrored. Interleaving
   * them keeps the input order, which saves a sort.
   */
  static EdgeUpdates withMirrored(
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
