package io.batchmill.serving;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.sampling.GraphLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** Tells whether the store has anything on a node with an as-is id. */
record KnownNodes(GraphFeed feed) {
  /** Marks the sources of adds that the store has only as the neighbours of other nodes. */
  Map<Integer, EdgeUpdates> updates(Table rows) {
    GraphLayout layout = new GraphLayout(feed);
    if (feed.graph().numbersNodes()) {
      return Map.of();
    }
    Table adds =
        rows.withLists(List.of())
            .where(EdgeColumns.OPERATION, operation -> operation == EdgeUpdates.ADD);
    boolean hasHops = feed.graph().fanouts().hops() > 0;
    List<Table> marks = new ArrayList<>();
    marks.add(
        marks(
            adds.where(
                EdgeColumns.RELATION, relation -> !hasHops || !layout.isMirrored((int) relation)),
            EdgeColumns.SRC,
            feed.graph().schema()::srcType));
    if (!hasHops) {
      marks.add(marks(adds, EdgeColumns.DST, feed.graph().schema()::dstType));
    }
    return new EdgeUpdates(Table.concat(marks)).byShard(feed.graph().shards());
  }

  private static Table marks(Table adds, int end, IntUnaryOperator typeOfEnd) {
    Column zeros = Column.constant(adds.size(), 0);
    return EdgeUpdates.of(
            adds.column(RowBlock.TIME),
            adds.column(RowBlock.POSITION),
            zeros,
            adds.column(EdgeColumns.RELATION).map(typeOfEnd.andThen(EdgeSetRole.SOURCES::edgeSet)),
            adds.column(end),
            zeros,
            zeros,
            zeros,
            zeros)
        .table();
  }

  /** Writes 1 for each known node, and 0 for each other. */
  void mark(Column nodes, int type, GraphSnapshot snapshot, ByteBuffer out) {
    List<Integer> edgeSets = new ArrayList<>(new GraphLayout(feed).sampledSetsOf(type));
    edgeSets.addAll(List.of(EdgeSetRole.SOURCES.edgeSet(type), EdgeSetRole.FEATURES.edgeSet(type)));
    byte[] known = new byte[nodes.size()];
    int unknown = known.length;
    for (int i = 0; i < edgeSets.size() && unknown > 0; i++) {
      Neighbourhoods edges =
          snapshot.neighbourhoods(nodes, Column.constant(nodes.size(), edgeSets.get(i)));
      for (int node = 0; node < known.length; node++) {
        if (known[node] == 0 && edges.degree(node) > 0) {
          known[node] = 1;
          unknown--;
        }
      }
    }
    out.put(known);
  }
}
