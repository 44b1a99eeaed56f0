package io.batchmill.cli.audit;

import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.GraphSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks that negatives are true, and that a target has too few only if there are no more. */
final class NegativeCheck {
  private record Source(int relation, int node) {}

  private final GraphModel model;
  private final GraphSettings graph;
  private final Timeline timeline;
  private final Appearances appearances;

  /** For this tick. A hub that is linked to all nodes then costs one search, and not one each. */
  private final Map<Source, List<Appearances.Node>> firstCandidates = new HashMap<>();

  private long tick;
  private long negatives;
  private long missing;

  NegativeCheck(GraphModel model, Timeline timeline) {
    this.model = model;
    this.graph = model.graph;
    this.timeline = timeline;
    this.appearances = new Appearances(model);
  }

  void check(GraphBatch batch) {
    if (batch.seen.tick() != tick) {
      tick = batch.seen.tick();
      firstCandidates.clear();
    }
    for (int i = 0; i < batch.targets.size(); i++) {
      GraphModel.Target target = batch.targets.get(i);
      List<GraphModel.Target> own = batch.negatives.get(i);
      Set<Integer> used = new HashSet<>(Set.of(target.src()));
      own.forEach(negative -> checkNegative(batch.seen, negative, target, used));
      if (own.size() < graph.negatives()) {
        requireAllUsed(batch.seen, target, used);
      }
      negatives += own.size();
      missing += graph.negatives() - own.size();
    }
  }

  private void checkNegative(
      Seen batch, GraphModel.Target negative, GraphModel.Target target, Set<Integer> used) {
    int src = negative.src();
    int dst = negative.dst();
    Optional<Arrival> link =
        links(target, dst).stream()
            .flatMap(each -> model.history.living(each, tick).stream())
            .findFirst();
    String problem = null;
    if (src != target.src() || negative.time() != target.time()) {
      problem = "does not have its target's source and time";
    } else if (model.type(dst) != model.type(target.dst())
        || !appearances.mayHaveAppeared(dst, tick, Arrival.NEVER)) {
      problem = "ends at no node of that type that the graph has yet";
    } else if (!appearances.mayHaveAppeared(dst, tick, time(target))) {
      problem = "ends at a node that first appears after the pair's time";
    } else if (link.isPresent()) {
      problem = "is a real edge (added at " + timeline.place(link.get()) + ")";
    } else if (!used.add(dst)) {
      problem = "is a loop, or comes twice for one target";
    }
    if (problem != null) {
      throw batch.fault("the negative " + model.describe(src, dst) + " " + problem);
    }
  }

  private void requireAllUsed(Seen batch, GraphModel.Target target, Set<Integer> used) {
    List<Appearances.Node> candidates =
        firstCandidates.computeIfAbsent(
            new Source(target.relation(), target.src()),
            unused ->
                appearances
                    .surelyKnown(model.type(target.dst()), tick)
                    .filter(node -> isSurelyUnlinked(target, node.number(), View.atEnd(batch)))
                    .limit(graph.negatives())
                    .toList());
    for (Appearances.Node node : candidates) {
      if (appearances.dueAt(node) <= time(target) && !used.contains(node.number())) {
        throw batch.fault(
            "the target "
                + model.describe(target.src(), target.dst())
                + " has "
                + (used.size() - 1)
                + " of "
                + ReportText.count(graph.negatives(), "negative")
                + ", though "
                + model.name(node.number())
                + " could be another");
      }
    }
  }

  private boolean isSurelyUnlinked(GraphModel.Target target, int node, View view) {
    return node != target.src()
        && links(target, node).stream().noneMatch(link -> model.history.mayLive(link, view));
  }

  /** The links that rule a node out. */
  private List<EdgeHistory.Link> links(GraphModel.Target target, int node) {
    EdgeHistory.Link forward = model.link(target.relation(), target.src(), node);
    return graph.undirected()
        ? List.of(forward, model.link(target.relation(), node, target.src()))
        : List.of(forward);
  }

  private long time(GraphModel.Target target) {
    return graph.isTemporal() ? target.time() : Arrival.NEVER;
  }

  long missing() {
    return missing;
  }

  void report(Findings findings) {
    findings.checked(
        "negatives: "
            + ReportText.number(negatives)
            + ", none a real edge or a later node"
            + (missing > 0
                ? "; " + ReportText.number(missing) + " missing for want of nodes"
                : ""));
    if (missing > 0 && (timeline.doubtful() > 0 || (graph.isTemporal() && timeline.late() > 0))) {
      findings.notChecked(
          "whether a node whose arrival is late or in doubt could have been one of the missing"
              + " negatives");
    }
  }
}
