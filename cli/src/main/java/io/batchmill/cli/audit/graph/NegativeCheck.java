package io.batchmill.cli.audit.graph;

import static io.batchmill.cli.report.ReportText.format;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.Timeline;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.report.ReportText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks that no negative is a real edge or a node that the graph lacks, and that a target has too
 * few only if there are no more.
 */
final class NegativeCheck {
  private static final String IN_FIRST_RELEASE =
      " (the first release drew such nodes, so a batch from before an upgrade may have them)";

  private record Source(int relation, int node) {}

  private final GraphModel model;
  private final int perTarget;
  private final NodeArrivals nodes;

  /** Cached for one tick, so that a hub that is linked to all nodes costs one search. */
  private final Map<Source, List<NodeArrivals.Stay>> firstUnlinked = new HashMap<>();

  private long tick;
  private long negatives;
  private long missing;

  NegativeCheck(GraphModel model) {
    this.model = model;
    this.perTarget = model.graph.negatives();
    this.nodes = new NodeArrivals(model);
  }

  void check(GraphBatch graph) {
    if (graph.batch.tick() != tick) {
      tick = graph.batch.tick();
      firstUnlinked.clear();
    }
    for (int i = 0; i < graph.targets.size(); i++) {
      GraphModel.Pair target = graph.targets.get(i);
      Set<Integer> used = new HashSet<>(Set.of(target.src()));
      for (GraphModel.Pair negative : graph.negatives.get(i)) {
        String problem = problem(negative, target, used);
        if (problem != null) {
          throw graph.batch.fault(
              "the negative %s %s", model.describe(negative.src(), negative.dst()), problem);
        }
      }
      int count = graph.negatives.get(i).size();
      if (count < perTarget) {
        requireAllUsed(graph.batch, target, used);
      }
      negatives += count;
      missing += perTarget - count;
    }
  }

  /**
   * Returns what is wrong with a negative, or else adds its node to {@code used} and returns null.
   */
  private @Nullable String problem(
      GraphModel.Pair negative, GraphModel.Pair target, Set<Integer> used) {
    int dst = negative.dst();
    NodeArrivals.Stay stay = nodes.lastPossibleStay(dst, tick).orElse(null);
    if (negative.src() != target.src() || negative.time() != target.time()) {
      return "does not have its target's source and time";
    } else if (model.type(dst) != model.type(target.dst()) || stay == null) {
      return "ends at no node of that type that the graph has yet";
    } else if (stay.endTick() <= tick) {
      return "ends at a node that has expired" + IN_FIRST_RELEASE;
    } else if (stay.time() > timeLimit(target)) {
      return nodes.isReturn(stay)
          ? "ends at an expired node that returns after the pair's time" + IN_FIRST_RELEASE
          : "ends at a node that first appears after the pair's time";
    }
    for (Link link : links(target, dst)) {
      Optional<EdgeUpdate> edge = model.history.sureEdge(link, tick);
      if (edge.isPresent()) {
        return "is a real edge (added at " + edge.get().arrival.place() + ")";
      }
    }
    return used.add(dst) ? null : "is a loop, or comes twice for one target";
  }

  private void requireAllUsed(Batch batch, GraphModel.Pair target, Set<Integer> used) {
    List<NodeArrivals.Stay> unlinked =
        firstUnlinked.computeIfAbsent(
            new Source(target.relation(), target.src()),
            unused ->
                nodes
                    .surelyPresent(model.type(target.dst()), tick)
                    .filter(stay -> isSurelyUnlinked(target, stay.node(), batch))
                    .limit(perTarget)
                    .toList());
    for (NodeArrivals.Stay stay : unlinked) {
      if (stay.time() <= timeLimit(target) && !used.contains(stay.node())) {
        throw batch.fault(
            "the target %s has %d of %s, though %s could be another",
            model.describe(target.src(), target.dst()),
            used.size() - 1,
            ReportText.count(perTarget, "negative"),
            model.name(stay.node()));
      }
    }
  }

  private boolean isSurelyUnlinked(GraphModel.Pair target, int node, Batch batch) {
    return node != target.src()
        && links(target, node).stream().noneMatch(link -> model.history.mayExist(link, batch));
  }

  /** The links that would keep a node from being a negative of this target. */
  private List<Link> links(GraphModel.Pair target, int node) {
    Link forward = model.link(target.relation(), target.src(), node);
    return model.graph.undirected()
        ? List.of(forward, model.link(target.relation(), node, target.src()))
        : List.of(forward);
  }

  private long timeLimit(GraphModel.Pair target) {
    return model.graph.isTemporal() ? target.time() : Arrival.NEVER;
  }

  long missing() {
    return missing;
  }

  void report(Findings findings) {
    findings.checked(
        "negatives: %,d, none a real edge or a later node%s",
        negatives, missing > 0 ? format("; %,d missing for want of nodes", missing) : "");
    Timeline timeline = model.timeline;
    if (missing > 0
        && (timeline.uncertain() > 0 || (model.graph.isTemporal() && timeline.late() > 0))) {
      findings.notChecked(
          "whether a node whose arrival is late or in doubt could have been one of the missing negatives");
    }
  }
}
