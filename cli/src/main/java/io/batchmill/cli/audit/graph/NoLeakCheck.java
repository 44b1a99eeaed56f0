package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.SplitAssignments;
import io.batchmill.cli.audit.output.Findings;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks that every sampled edge is in the input, and is one that its subgraph may show. */
final class NoLeakCheck {
  private final GraphModel model;
  private final SplitAssignments splits;
  private long edges;

  NoLeakCheck(GraphModel model, SplitAssignments splits) {
    this.model = model;
    this.splits = splits;
  }

  void check(GraphBatch graph) {
    graph.edges.forEach(
        (edge, count) -> {
          int node = graph.nodes[edge.position()];
          String problem = problem(edge.key(), count, node, graph.visibleAt(edge.position()));
          if (problem != null) {
            String ends = model.describe(graph.nodes[edge.neighbour()], node);
            throw graph.batch.fault("it shows the edge %s, which %s", ends, problem);
          }
          edges += count;
        });
  }

  /** Why an edge may not be sampled this often for a node; null if it may. */
  private @Nullable String problem(
      EdgeHistory.EdgeKey key, int count, int node, VisibleEdges visible) {
    List<EdgeUpdate> adds = model.history.adds(key);
    if (adds.isEmpty()) {
      return model.history.hasWithOtherFeatures(key)
          ? "has other features in the input"
          : "is not in the input";
    } else if (visible.excludes(key.link())) {
      return "joins the ends of "
          + (model.graph.isTemporal() ? "its subgraph's pair" : "one of its targets");
    } else if (model.choosesSplits() && adds.get(0).inTraining == Answer.NO) {
      return "is held out, as a target of "
          + splits.find(key.link().nodePair()).orElseThrow().place();
    }
    // The newest adds are the likeliest to be visible, so the search starts with them.
    int newest = EdgeHistory.lastIndex(adds, visible::isEarlyEnough);
    int found = 0;
    for (int i = newest; i >= 0 && found < count; i--) {
      found += whyHidden(adds.get(i), node, visible) == null ? 1 : 0;
    }
    if (found == 0) {
      EdgeUpdate add = adds.get(Math.max(0, newest));
      return whyHidden(add, node, visible) + " (added at " + add.arrival.place() + ")";
    }
    return found < count ? "it may show " + found + " and not " + count + " times" : null;
  }

  private static @Nullable String whyHidden(EdgeUpdate add, int node, VisibleEdges visible) {
    if (add.inTraining == Answer.NO) {
      return "is held out";
    } else if (!visible.mayHave(add.lifetime())) {
      return visible.whyAbsent(add.lifetime());
    } else if (visible.has(add) == Answer.NO) {
      return "was deleted";
    } else if (visible.isPairHeldOut(add) == Answer.YES) {
      return "joins a pair that is held out by "
          + Objects.requireNonNull(add.pairHold).first().place();
    } else if (visible.excludes(node, add) == Answer.YES) {
      return "is one of its targets, or has the id of one";
    }
    return add.hasWeight == Answer.NO ? "has the weight 0" : null;
  }

  void report(Findings findings) {
    findings.checked(
        "sampled edges: %,d%s, none excluded, held out, too late, deleted or expired",
        edges, model.graph.features().onEdges() ? " with their features" : "");
  }
}
