package io.batchmill.sampling;

import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeList;
import io.batchmill.columnar.Column;
import io.batchmill.graph.GraphSettings;
import java.util.HashMap;
import java.util.Map;

/**
 * What the batches of one tick are sampled from, for one thread: a snapshot of the edges and, if
 * the feed has negatives, the nodes of all shards.
 */
public final class GraphView {
  private static final int MAX_CACHED_NODES = 1 << 23;

  private final GraphSnapshot snapshot;
  private final NodeList nodes;
  private final Map<Integer, Map<Long, NegativeSampler.UnlinkedNodes>> unlinked = new HashMap<>();
  private VersionCache featureVersions = new VersionCache();

  public GraphView(GraphSnapshot snapshot, NodeList nodes) {
    this.snapshot = snapshot;
    this.nodes = nodes;
  }

  GraphSnapshot snapshot() {
    return snapshot;
  }

  /** Looks up the rows of a request in the version of the graph that {@code visibility} allows. */
  Neighbourhoods visible(GraphSettings graph, SamplingRequest request) {
    return visible(graph, request.nodes(), request.edgeSets());
  }

  Neighbourhoods visible(GraphSettings graph, Column ids, Column edgeSets) {
    return graph.visibility() == GraphSettings.Visibility.BEFORE_WINDOW
        ? snapshot.neighbourhoodsAtWindowStart(ids, edgeSets)
        : snapshot.neighbourhoods(ids, edgeSets);
  }

  VersionCache featureVersions() {
    return featureVersions;
  }

  NodeList nodes() {
    return nodes;
  }

  /** Returns this view with another snapshot of the same tick. */
  GraphView with(GraphSnapshot compacted) {
    GraphView view = new GraphView(compacted, nodes);
    view.unlinked.putAll(unlinked);
    view.featureVersions = featureVersions;
    return view;
  }

  /** Returns the cache in which negatives keep the unlinked nodes of a relation's hubs. */
  Map<Long, NegativeSampler.UnlinkedNodes> unlinkedNodes(int relation) {
    if (unlinked.values().stream()
            .flatMap(bySource -> bySource.values().stream())
            .mapToLong(NegativeSampler.UnlinkedNodes::size)
            .sum()
        > MAX_CACHED_NODES) {
      unlinked.clear();
    }
    return unlinked.computeIfAbsent(relation, unused -> new HashMap<>());
  }
}
