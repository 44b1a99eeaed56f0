package io.batchmill.sampling;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.Kernels;
import java.util.Arrays;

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
    // A separate target's own link may have expired by the time that it comes.
    ListColumn ownDestinations =
        feed.graph().targets().areSeparate()
            ? new ListColumn(
                ListColumn.starts(targets.size(), row -> 1), targets.column(EdgeColumns.DST))
            : ListColumn.empty(targets.size());
    return SamplingRequest.of(
            subgraph.planned(),
            name(),
            indexes,
            targets.column(EdgeColumns.SRC),
            targets.column(EdgeColumns.RELATION),
            indexes,
            feed.graph().isTemporal()
                ? EdgeColumns.asOf(targets)
                : Column.constant(targets.size(), 0),
            ownDestinations)
        .withCounts(wanted(targets));
  }

  /** A given negative gets none. */
  private Column wanted(Table targets) {
    int count =
        feed.graph().negativeSampling().counts().get(targets.column(RowBlock.SPLIT).getInt(0));
    return EdgeColumns.linkLabels(targets).map(label -> label * count);
  }

  @Override
  public SamplingResponse respond(SamplingRequest request, GraphView graph, Kernels kernels) {
    ListColumn drawn = new NegativeSampler(feed, request, graph).draw();
    return request.toResponse(drawn.starts(), drawn.values());
  }

  @Override
  public PartialSubgraph applyResponse(
      PartialSubgraph subgraph, SamplingResponse response, Counts counts) {
    long wanted = Arrays.stream(wanted(subgraph.targets()).toLongs()).sum();
    counts.add(DiagnosticCounts.WANTED_NEGATIVES, wanted);
    counts.add("missing_negatives", wanted - response.edges().size());
    return subgraph
        .withNegatives(Column.of(response.edgeOrigins()), response.neighbours())
        .withSeedNodes(feed.graph());
  }

  @Override
  public long maxBytes(SamplingRequest request, GraphView graph, DictionarySlice dictionary) {
    return 4L * Long.BYTES * request.size() * request.counts().max();
  }
}
