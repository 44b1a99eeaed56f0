package io.batchmill.sampling;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.Kernels;

/** The step that draws, for each target, nodes that its source does not link to. */
record NegativeSamplingStep(GraphFeed feed) implements SamplingStep {
  @Override
  public String name() {
    return "negatives";
  }

  @Override
  public String description() {
    return "Draws nodes that a source does not link to";
  }

  @Override
  public SamplingRequest request(PartialSubgraph subgraph) {
    Table targets = subgraph.targets();
    Column indexes = Column.range(0, targets.size());
    return SamplingRequest.of(
        subgraph.planned(),
        name(),
        indexes,
        targets.column(EdgeColumns.SRC),
        targets.column(EdgeColumns.RELATION),
        indexes,
        feed.graph().isTemporal()
            ? targets.column(RowBlock.TIME)
            : Column.constant(targets.size(), 0),
        ListColumn.empty(targets.size()));
  }

  @Override
  public SamplingResponse respond(SamplingRequest request, GraphView graph, Kernels kernels) {
    ListColumn drawn =
        new NegativeSampler(feed, request, graph)
            .draw(feed.graph().negatives(), feed.graph().isTemporal());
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
