package io.batchmill.sampling;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.kernel.Kernels;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * The step that turns the ordinals of the drawn negatives into node ids. It stores the mapping as a
 * graph with one edge from each ordinal to its id, so that it is sharded like the other steps.
 */
record NegativeIdLookupStep(GraphFeed feed) implements SamplingStep {
  @Override
  public String name() {
    return "negative-ids";
  }

  @Override
  public String description() {
    return "Maps the negatives' ordinals to node ids";
  }

  @Override
  public AdjacencySettings adjacencySettings() {
    return new AdjacencySettings(
        feed.settings().windows(),
        AdjacencySettings.Duplicates.KEEP,
        AdjacencySettings.FOREVER,
        false,
        Set.of(EdgeField.NEIGHBOUR));
  }

  @Override
  public EdgeUpdates updates(Table edges) {
    GraphSchema schema = feed.graph().schema();
    return EndpointUpdates.concat(
        newNodes(
            edges, EdgeColumns.NEW_SRC, EdgeColumns.SRC_ORDINAL, EdgeColumns.SRC, schema::srcType),
        newNodes(
            edges, EdgeColumns.NEW_DST, EdgeColumns.DST_ORDINAL, EdgeColumns.DST, schema::dstType));
  }

  private static EdgeUpdates newNodes(
      Table edges, int flag, int ordinal, int id, IntUnaryOperator typeOfRelation) {
    Table rows = edges.where(EdgeColumns.NEW_NODE_FLAGS, flags -> (flags & flag) != 0);
    return EndpointUpdates.keyedByEndpoint(
        rows,
        ordinal,
        id,
        Column.constant(rows.size(), 0),
        rows.column(EdgeColumns.RELATION).map(typeOfRelation));
  }

  @Override
  public SamplingRequest request(PartialSubgraph subgraph) {
    int size = subgraph.negatives().size();
    Column zeros = Column.constant(size, 0);
    Column types =
        Column.constant(
            size, feed.graph().schema().dstType(PartialSubgraph.relation(subgraph.planned())));
    return SamplingRequest.of(
        subgraph.planned(),
        name(),
        zeros,
        zeros,
        subgraph.negatives(),
        types,
        zeros,
        zeros,
        ListColumn.empty(size));
  }

  @Override
  public SamplingResponse respond(
      SamplingRequest request, Neighbourhoods ordinals, Kernels kernels) {
    int[] starts = ListColumn.starts(request.size(), row -> 1);

    for (int row = 0; row < request.size(); row++) {
      if (ordinals.degree(row) != 1) {
        throw new IllegalStateException(
            "node ordinal " + request.nodes().get(row) + " has " + ordinals.degree(row) + " ids");
      }
    }
    Column ids =
        Column.of(
            ordinals.selectInAllRows(starts, new int[request.size()]).read(EdgeField.NEIGHBOUR));
    return request.toResponse(starts, ids);
  }

  @Override
  public PartialSubgraph applyResponse(
      PartialSubgraph subgraph, SamplingResponse response, Counts counts) {
    return subgraph.withNegatives(subgraph.targetOfNegative(), response.neighbours());
  }
}
