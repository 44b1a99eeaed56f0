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
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.Kernels;
import java.util.EnumSet;
import java.util.Set;

/**
 * The step that draws, for each target, nodes that its source does not link to. Its copy of the
 * graph holds out-edges, and it returns node ordinals.
 */
record NegativeSamplingStep(GraphFeed feed) implements SamplingStep {
  @Override
  public String name() {
    return "negatives";
  }

  @Override
  public String description() {
    return "Holds a copy of the graph's out-edges, and draws nodes that a source does not link to";
  }

  @Override
  public AdjacencySettings adjacencySettings() {
    GraphSettings graph = feed.graph();
    Set<EdgeField> storedFields = EnumSet.of(EdgeField.NEIGHBOUR, EdgeField.RELATION, EdgeField.ID);
    if (graph.retention() != AdjacencySettings.FOREVER) {
      storedFields.add(EdgeField.TIME);
    }
    return new AdjacencySettings(
        feed.settings().windows(), graph.duplicates(), graph.retention(), false, storedFields);
  }

  /**
   * Keeps the out-edges of all splits, with ordinals as neighbours, in one edge set per relation.
   */
  @Override
  public EdgeUpdates updates(Table edges) {
    GraphSchema schema = feed.graph().schema();
    Column relations = edges.column(EdgeColumns.RELATION);
    Column src = edges.column(EdgeColumns.SRC);
    Column dst = edges.column(EdgeColumns.DST);
    boolean undirected = feed.graph().undirected();
    return EndpointUpdates.withMirrored(
        EndpointUpdates.keyedByEndpoint(
            edges, EdgeColumns.SRC, EdgeColumns.DST_ORDINAL, relations, relations),
        () ->
            EndpointUpdates.keyedByEndpoint(
                edges,
                EdgeColumns.DST,
                EdgeColumns.SRC_ORDINAL,
                relations.map(schema::reverseOrSame),
                relations),
        row ->
            undirected
                && schema.hasOneNodeType(relations.getInt(row))
                && src.get(row) != dst.get(row));
  }

  @Override
  public SamplingRequest request(PartialSubgraph subgraph) {
    Table targets = subgraph.targets();
    int relation = PartialSubgraph.relation(subgraph.planned());
    int dstType = feed.graph().schema().dstType(relation);
    int nodes = subgraph.planned().rows().dictionary().size(feed.graph().nodeSpace(dstType));
    Column indexes = Column.range(0, targets.size());
    Column sourceOrdinals =
        feed.graph().schema().hasOneNodeType(relation)
            ? targets.column(EdgeColumns.SRC_ORDINAL)
            : Column.constant(targets.size(), -1);
    return SamplingRequest.of(
        subgraph.planned(),
        name(),
        targets.column(EdgeColumns.LATER_NODES).map(later -> nodes - later),
        indexes,
        targets.column(EdgeColumns.SRC),
        targets.column(EdgeColumns.RELATION),
        indexes,
        sourceOrdinals,
        ListColumn.empty(targets.size()));
  }

  @Override
  public SamplingResponse respond(
      SamplingRequest request, Neighbourhoods outEdges, Kernels kernels) {
    ListColumn drawn = new NegativeSampler(request, outEdges, feed.graph().negatives()).draw();
    return request.toResponse(drawn.starts(), drawn.values());
  }

  @Override
  public PartialSubgraph applyResponse(
      PartialSubgraph subgraph, SamplingResponse response, Counts counts) {
    counts.add(
        "missing_negatives",
        (long) subgraph.targets().size() * feed.graph().negatives() - response.edges().size());
    return subgraph.withNegatives(Column.of(response.edgeOrigins()), response.neighbours());
  }
}
