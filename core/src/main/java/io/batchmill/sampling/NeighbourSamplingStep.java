package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.FeatureWidth;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.input.FeedLimit;
import io.batchmill.kernel.Kernels;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The step for one hop: it samples in-edges for the nodes that the previous layer added. {@link
 * #respond} chooses the sampler for the feed's strategy.
 */
record NeighbourSamplingStep(GraphFeed feed, int hop) implements SamplingStep {
  @Override
  public String name() {
    return "hop-" + (hop + 1);
  }

  @Override
  public String description() {
    return "Draws neighbours without the targets";
  }

  @Override
  public SamplingRequest request(PartialSubgraph input) {
    GraphSettings graph = feed.graph();
    PartialSubgraph subgraph = input.withSeedNodes(graph);
    SubgraphLayer frontier = subgraph.layers().get(hop);
    Table rows =
        new HopEdgeSets(graph)
            .expand(
                Table.of(
                    frontier.types(),
                    Column.of(frontier.nodes()),
                    frontier.subgraphs(),
                    Column.range(subgraph.firstPosition(hop), frontier.nodes().length)),
                hop);
    Column types = rows.column(0);
    Column nodes = rows.column(1);
    Column subgraphs = rows.column(2);
    Column origins = rows.column(3);
    Column edgeSets = rows.column(4);
    Column limits =
        graph.isTemporal() ? subgraph.timesOf(subgraphs) : Column.constant(rows.size(), 0);
    return SamplingRequest.of(
        subgraph.planned(),
        name(),
        origins,
        nodes,
        edgeSets,
        subgraphs,
        limits,
        graph.isTemporal() && hidesTargets()
            ? TargetExclusion.hiddenByOwnPair(graph, subgraph, nodes, types, subgraphs)
            : hiddenInSharedSubgraph(subgraph, origins));
  }

  /**
   * Lists what this hop hides from the nodes at some positions. The first hop expands all endpoints
   * of the targets, so later hops have nothing to hide.
   */
  ListColumn hiddenInSharedSubgraph(PartialSubgraph subgraph, Column positions) {
    return hop == 0 && hidesTargets()
        ? TargetExclusion.hiddenByAllTargets(feed.graph(), subgraph, positions)
        : ListColumn.empty(positions.size());
  }

  private boolean hidesTargets() {
    return feed.graph().exclude() != GraphSettings.Exclude.NONE && !feed.graph().predictsNodes();
  }

  @Override
  public long maxBytes(SamplingRequest request, GraphView view, DictionarySlice dictionary) {
    GraphSettings graph = feed.graph();
    FeatureWidth features = graph.features().ofEdges();
    long perEdge =
        Long.BYTES * (3L + graph.edgeFields().size())
            + Float.BYTES * (features == null ? 0L : features.in(dictionary));
    Column fanouts = request.edgeSets().map(edgeSet -> new HopEdgeSets(graph).fanout(edgeSet, hop));
    // Only a large bound is worth the lookups that make it tight.
    if (fanouts.min() != Fanouts.ALL && request.size() * fanouts.max() * perEdge < 1 << 20) {
      return request.size() * fanouts.max() * perEdge;
    }
    Neighbourhoods neighbourhoods = view.visible(graph, request);
    return perEdge
        * IntStream.range(0, request.size())
            .mapToLong(
                row ->
                    fanouts.get(row) == Fanouts.ALL
                        ? neighbourhoods.degree(row)
                        : Math.min(fanouts.get(row), neighbourhoods.degree(row)))
            .sum();
  }

  @Override
  public SamplingResponse respond(SamplingRequest request, GraphView view, Kernels kernels) {
    GraphSettings graph = feed.graph();
    Neighbourhoods neighbourhoods = view.visible(graph, request);
    HopEdgeSets edgeSets = new HopEdgeSets(graph);

    Column fanouts = request.edgeSets().map(edgeSet -> edgeSets.fanout(edgeSet, hop));
    int[] wanted = new int[request.size()];
    for (int row = 0; row < wanted.length; row++) {
      int fanout = fanouts.getInt(row);
      wanted[row] =
          fanout == Fanouts.ALL
              ? neighbourhoods.degree(row)
              : Math.min(fanout, neighbourhoods.degree(row));
    }
    TargetExclusion exclusion =
        new TargetExclusion(graph, request, HeldOutPairs.of(feed, request, view), kernels);
    SelectedEdges selected =
        graph.drawsByRank()
            ? new UniformNeighbourSampler(
                    neighbourhoods, wanted, request.randomKeys(), exclusion, kernels)
                .draw()
            : new OrderedNeighbourSampler(feed, request, neighbourhoods, exclusion).draw(wanted);
    return request.toResponse(
        selected.starts(),
        EdgeField.tableOf(
            field -> {
              boolean needed =
                  field == EdgeField.NEIGHBOUR
                      || graph.edgeFields().contains(field)
                      || (field == EdgeField.RELATION && request.relationCount() > 1);
              return needed ? selected.readColumn(field) : Column.constant(selected.size(), 0);
            }),
        graph.features().onEdges() ? selected.readFeatures() : FloatLists.NONE,
        exclusion.excluded());
  }

  @Override
  public PartialSubgraph applyResponse(
      PartialSubgraph input, SamplingResponse response, Counts counts) {
    PartialSubgraph subgraph = input.withSeedNodes(feed.graph());
    int edges = response.edges().size();
    int[] starts =
        response.startsByOrigin(
            subgraph.firstPosition(hop), subgraph.layers().get(hop).nodes().length);
    count(subgraph, edges, response.excluded(), counts);
    Table fields =
        EdgeField.tableOf(
            field ->
                field == EdgeField.NEIGHBOUR
                    ? Column.constant(edges, 0)
                    : field.columnIn(response.edges()));
    boolean oneTypeAndSubgraph =
        feed.graph().schema().nodeTypes().size() == 1 && !feed.graph().isTemporal();
    Optional<SubgraphLayer> dense =
        oneTypeAndSubgraph
            ? DenseNodeNumbering.layer(subgraph.layers(), response.neighbours(), starts, fields)
            : Optional.empty();
    return subgraph.with(
        dense
            .orElseGet(() -> hashedLayer(subgraph, response.neighbours(), starts, fields))
            .withEdgeFeatures(response.features()));
  }

  /** Counts the edges that this hop adds to a subgraph, and checks their number. */
  void count(PartialSubgraph subgraph, int edges, long excluded, Counts counts) {
    counts.add("sampled_edges", edges);
    counts.add(DiagnosticCounts.batchesOfHop(hop), 1);
    counts.add(DiagnosticCounts.edgesOfHop(hop), edges);
    counts.add("excluded_edges", excluded);
    FeedLimit.BATCH_EDGES.check(
        edges + subgraph.layers().stream().skip(1).mapToLong(layer -> layer.from().length).sum());
  }

  private SubgraphLayer hashedLayer(
      PartialSubgraph subgraph, Column neighbours, int[] starts, Table fields) {
    SubgraphLayer frontier = subgraph.layers().get(hop);
    Column types = neighbourTypes(frontier.types(), starts, EdgeField.RELATION.columnIn(fields));
    return new HashNodeNumbering(subgraph.layers(), neighbours, types, frontier.subgraphs(), starts)
        .layer(starts, fields);
  }

  private Column neighbourTypes(Column nodeTypes, int[] starts, Column relations) {
    GraphSchema schema = feed.graph().schema();
    if (schema.nodeTypes().size() == 1) {
      return Column.constant(relations.size(), 0);
    }
    int[] types = new int[relations.size()];
    for (int node = 0; node < nodeTypes.size(); node++) {
      for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
        types[edge] = schema.otherType(relations.getInt(edge), nodeTypes.getInt(node));
      }
    }
    return Column.of(types);
  }
}
