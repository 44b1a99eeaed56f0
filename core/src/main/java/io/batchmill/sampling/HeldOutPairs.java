package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.Column;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.NegativeSettings;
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
        && (feed.graph().fanouts().hops() > 0
            || feed.graph().negativeSampling().strategy() != NegativeSettings.Strategy.UNIFORM)
        && feed.graph().targets().task() == TargetSettings.Task.LINK;
  }

  /** Looks up the nodes of a hop's request, or returns null if the feed has no such pairs. */
  static @Nullable HeldOutPairs of(GraphFeed feed, SamplingRequest request, GraphView view) {
    return areStored(feed)
        ? lookUp(
            feed, request, request.edgeSets().map(new HopEdgeSets(feed.graph())::nodeTypeOf), view)
        : null;
  }

  /** Does the same for the sources of a request for negatives. */
  static @Nullable HeldOutPairs ofSources(GraphFeed feed, SamplingRequest request, GraphView view) {
    int type = feed.graph().schema().srcType(request.relation());
    return areStored(feed)
        ? lookUp(feed, request, Column.constant(request.size(), type), view)
        : null;
  }

  private static HeldOutPairs lookUp(
      GraphFeed feed, SamplingRequest request, Column types, GraphView view) {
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
