package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.Column;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.TargetSettings;
import org.jspecify.annotations.Nullable;

/**
 * Finds the edges of pairs that another row holds out. Only rows that name their split need this: a
 * hash of the pair puts all its rows into one split by itself.
 */
record HeldOutPairs(GraphSchema schema, Column nodeTypes, Neighbourhoods pairs) {
  static boolean areStored(GraphFeed feed) {
    return feed.holdsOutEdges()
        && feed.settings().splits().areNamedByRows()
        && feed.graph().fanouts().hops() > 0
        && feed.graph().targets().task() == TargetSettings.Task.LINK;
  }

  /** Looks up the nodes of a hop's request, or returns null if the feed has no such pairs. */
  static @Nullable HeldOutPairs of(GraphFeed feed, SamplingRequest request, GraphView view) {
    if (!areStored(feed)) {
      return null;
    }
    Column types = request.edgeSets().map(new HopEdgeSets(feed.graph())::nodeTypeOf);
    return new HeldOutPairs(
        feed.graph().schema(),
        types,
        view.snapshot()
            .neighbourhoods(request.nodes(), types.map(EdgeSetRole.HELD_OUT_PAIRS::edgeSet)));
  }

  boolean anyAt(int row) {
    return pairs.degree(row) > 0;
  }

  /** Whether an edge of a row's node joins a held-out pair. */
  boolean hide(int row, long neighbour, int relation) {
    return anyAt(row)
        && !schema.isContext(relation)
        && pairs
            .edgesOf(row)
            .hasNeighbour(neighbour, schema.otherType(relation, nodeTypes.getInt(row)));
  }
}
