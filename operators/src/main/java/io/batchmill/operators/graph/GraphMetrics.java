package io.batchmill.operators.graph;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.graph.GraphSettings;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.metrics.MetricGroup;

/**
 * Reports the size of a subtask's part of the graph at the last checkpoint. Metric reporters run on
 * other threads, so they must not read the store.
 */
final class GraphMetrics {
  private final GraphStore store;
  private volatile GraphStore.Size ofHops;
  private volatile GraphStore.Size ofNegatives;
  private volatile long featureVersions;
  private volatile long stateBytes;
  private volatile long mappedBytes;

  GraphMetrics(MetricGroup feed, GraphSettings graph, GraphStore store) {
    this.store = store;
    update();
    // The stages are those of the first release, in which each had a copy of the graph.
    boolean hasHops = graph.fanouts().hops() > 0;
    if (hasHops) {
      addSize(feed.addGroup("stage", "hop-1"), () -> ofHops);
    }
    if (graph.negatives() > 0) {
      addSize(feed.addGroup("stage", "negatives"), () -> ofNegatives);
    }
    if (graph.features().onNodes()) {
      feed.addGroup("stage", "features").gauge("feature_versions", () -> featureVersions);
    }
    MetricGroup first =
        feed.addGroup(
            "stage", hasHops ? "hop-1" : graph.negatives() > 0 ? "negatives" : "features");
    first.gauge("state_bytes", () -> stateBytes);
    first.gauge("mapped_bytes", () -> mappedBytes);
  }

  private static void addSize(MetricGroup stage, Supplier<GraphStore.Size> size) {
    stage.gauge("edges", () -> size.get().edges());
    stage.gauge("nodes", () -> size.get().nodes());
    stage.gauge("segments", () -> size.get().segments());
  }

  void update() {
    ofHops = store.size(Set.of(EdgeSetRole.SAMPLED));
    ofNegatives = store.size(Set.of(EdgeSetRole.HELD_OUT, EdgeSetRole.OUT_EDGES));
    featureVersions = store.size(Set.of(EdgeSetRole.FEATURES)).edges();
    stateBytes = store.storedBytes();
    mappedBytes = store.mappedBytes();
  }
}
