package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.SideRecords;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Learns from the output what the inputs leave open. An edge or features that a batch shows prove
 * how far the job had read their partition, and a sampled pair is not held out.
 */
public final class GraphEvidence {
  private record NodeFeatures(int node, long features) {}

  final GraphModel model;
  final SideRecords sideRecords;
  final @Nullable MirroredFeatures mirror;

  /** Only where the adds are no targets, as no batch then tells the split of most pairs. */
  final Set<Link.NodePair> sampledPairs = new HashSet<>();

  /** For what a batch can show, its first row; none if rows of several partitions look alike. */
  private final Map<Object, Optional<Arrival>> firstRows = new HashMap<>();

  public GraphEvidence(GraphModel model, SideRecords sideRecords) {
    this.model = model;
    this.sideRecords = sideRecords;
    this.mirror =
        model.graph.features().areMirrored() ? new MirroredFeatures(model, sideRecords) : null;
  }

  public void markMirroredRead() {
    if (mirror != null) {
      mirror.markRead();
    }
  }

  public void learnFrom(Batch batch, boolean marksRead) {
    boolean learnsPairs =
        model.choosesSplits() && model.holdsOutEdges() && model.graph.targets().areSeparate();
    if (!marksRead && !learnsPairs) {
      return;
    } else if (marksRead && firstRows.isEmpty()) {
      listRows();
    }
    int[] nodes = model.nodes(batch, batch.content().tensor("n_id").size());
    for (GraphBatch.SampledEdge edge : GraphBatch.readEdges(model, batch, nodes).keySet()) {
      markRead(edge.key(), batch);
      if (learnsPairs && !model.graph.schema().isContext(edge.relation())) {
        sampledPairs.add(edge.key().link().nodePair());
      }
    }
    if (marksRead && mirror == null) {
      @Nullable Long[] features = NodeFeatureCheck.inline(model, batch, nodes);
      for (int position = 0; position < nodes.length; position++) {
        Long shown = features[position];
        if (shown != null) {
          markRead(new NodeFeatures(nodes[position], shown), batch);
        }
      }
    }
  }

  private void listRows() {
    model.history.forEachAdd(add -> addRow(model.history.key(add), add.arrival));
    for (List<FeatureHistory.Version> versions : model.features.byNode.values()) {
      for (FeatureHistory.Version version : versions) {
        if (version.features != null) {
          addRow(new NodeFeatures(version.node, version.features), version.arrival);
        }
      }
    }
  }

  private void addRow(Object key, Arrival row) {
    firstRows.merge(
        key,
        Optional.of(row),
        (first, unused) -> first.filter(each -> each.partition() == row.partition()));
  }

  private void markRead(Object key, Batch batch) {
    firstRows
        .getOrDefault(key, Optional.empty())
        .ifPresent(row -> model.timeline.markRead(row, batch.tick()));
  }
}
