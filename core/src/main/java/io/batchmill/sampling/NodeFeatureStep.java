package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeSelection;
import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.FeatureResolver;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.Kernels;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/** The last step: it reads the features that each node of a batch had at its subgraph's moment. */
record NodeFeatureStep(GraphFeed feed) implements SamplingStep {
  @Override
  public String name() {
    return "features";
  }

  @Override
  public String description() {
    return "Reads the features of each batch's nodes";
  }

  @Override
  public SamplingRequest request(PartialSubgraph input) {
    PartialSubgraph subgraph = input.withSeedNodes(feed.graph());
    boolean[] hasFeatures = new boolean[feed.graph().schema().nodeTypes().size()];
    feed.graph().features().ofNodes().forEach(features -> hasFeatures[features.type()] = true);
    Column types = subgraph.nodeTypes();
    Table rows =
        Table.of(
                types,
                Column.concat(
                    subgraph.layers().stream().map(layer -> Column.of(layer.nodes())).toList()),
                subgraph.nodeSubgraphs(),
                Column.range(0, types.size()))
            .where(0, type -> hasFeatures[(int) type]);
    return SamplingRequest.of(
        subgraph.planned(),
        name(),
        rows.column(3),
        rows.column(1),
        rows.column(0).map(EdgeSetRole.FEATURES::edgeSet),
        Column.constant(rows.size(), 0),
        feed.graph().isTemporal()
            ? subgraph.timesOf(rows.column(2))
            : Column.constant(rows.size(), 0),
        ListColumn.empty(rows.size()));
  }

  @Override
  public SamplingResponse respond(SamplingRequest request, GraphView view, Kernels kernels) {
    boolean mirrored = feed.graph().features().areMirrored();
    if (mirrored && !feed.graph().isTemporal() && view.featureVersions().paysForNextRequest()) {
      return latestVersions(request, view);
    }
    Neighbourhoods versions = view.visible(feed.graph(), request);
    SelectedEdges known =
        feed.graph().isTemporal()
            ? knownBefore(versions, request.timeLimits())
            : knownNow(versions, request.size());
    return request.toResponse(
        known.starts(),
        EdgeField.tableOf(
            field ->
                mirrored && field == EdgeField.ID
                    ? known.readColumn(field)
                    : Column.constant(known.size(), 0)),
        mirrored ? FloatLists.NONE : known.readFeatures(),
        0);
  }

  /** A mirror needs only the versions, which are the same for all batches of a tick. */
  private SamplingResponse latestVersions(SamplingRequest request, GraphView view) {
    VersionCache cache = view.featureVersions();
    Column types = request.edgeSets().map(EdgeSetRole::indexOf);
    long[] versions = cache.find(request.nodes(), types);
    int[] lengths = new int[versions.length];
    IntArrayList absent = new IntArrayList();
    for (int row = 0; row < versions.length; row++) {
      lengths[row] = 1;
      if (versions[row] == VersionCache.ABSENT) {
        absent.add(row);
      }
    }
    int[] rows = absent.toIntArray();
    Column nodes = request.nodes().select(rows);
    Column edgeSets = request.edgeSets().select(rows);
    SelectedEdges known = knownNow(view.visible(feed.graph(), nodes, edgeSets), rows.length);
    long[] read = known.read(EdgeField.ID);
    for (int i = 0; i < rows.length; i++) {
      lengths[rows[i]] = known.starts()[i + 1] - known.starts()[i];
      if (lengths[rows[i]] > 0) {
        versions[rows[i]] = read[known.starts()[i]];
        cache.put(nodes.get(i), types.getInt(rows[i]), versions[rows[i]]);
      }
    }
    int[] starts = ListColumn.starts(lengths);
    for (int row = 0; row < versions.length; row++) {
      versions[starts[row]] = versions[row];
    }
    Column found = Column.of(versions, starts[lengths.length]);
    return request.toResponse(
        starts,
        EdgeField.tableOf(
            field -> field == EdgeField.ID ? found : Column.constant(found.size(), 0)),
        FloatLists.NONE,
        0);
  }

  private static SelectedEdges knownBefore(Neighbourhoods versions, Column times) {
    versions.keepBefore(times);
    int[] ones = new int[times.size()];
    Arrays.fill(ones, 1);
    EdgeSelection selection = versions.newSelection(ones);
    boolean noneCleared = versions.allHave(EdgeField.RELATION, FeatureResolver.KNOWN);
    LongArrayList found = new LongArrayList();
    for (int row = 0; row < times.size(); row++) {
      if (noneCleared && selection.hasTail(row)) {
        selection.addTail();
      } else if (versions.degree(row) == 0) {
        selection.skip();
      } else {
        long version = FeatureResolver.versionBefore(versions.edgesOf(row), times.get(row));
        found.clear();
        if (version != NodeEdges.NO_EDGE) {
          found.add(version);
        }
        selection.add(found);
      }
    }
    return selection.finish();
  }

  /** Without history the store keeps only a node's latest version, so all can be read at once. */
  private static SelectedEdges knownNow(Neighbourhoods versions, int rows) {
    int[] ranks = new int[rows];
    int[] starts = ListColumn.starts(rows, versions::degree);
    SelectedEdges latest = versions.selectInAllRows(starts, ranks);
    if (latest.allHave(EdgeField.RELATION, FeatureResolver.KNOWN)) {
      return latest;
    }
    long[] relations = latest.read(EdgeField.RELATION);
    return versions.selectInAllRows(
        ListColumn.starts(
            rows,
            row ->
                versions.degree(row) > 0 && relations[starts[row]] == FeatureResolver.KNOWN
                    ? 1
                    : 0),
        ranks);
  }

  @Override
  public PartialSubgraph applyResponse(
      PartialSubgraph input, SamplingResponse response, Counts counts) {
    counts.add("known_features", response.edges().size());
    counts.add("missing_features", response.rows().size() - response.edges().size());
    return input
        .withSeedNodes(feed.graph())
        .with(
            new SubgraphFeatures(
                Column.of(response.edgeOrigins()),
                EdgeField.ID.columnIn(response.edges()),
                response.features()));
  }

  @Override
  public long maxBytes(SamplingRequest request, GraphView graph, DictionarySlice dictionary) {
    return (long) Float.BYTES
        * request.size()
        * feed.graph().features().ofNodes().stream()
            .mapToInt(input -> input.width().in(dictionary))
            .max()
            .orElseThrow();
  }
}
