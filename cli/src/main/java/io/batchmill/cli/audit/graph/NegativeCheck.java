package io.batchmill.cli.audit.graph;

import static io.batchmill.cli.report.ReportText.format;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.Timeline;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.NegativeSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks that no negative is a link or a node that the graph lacks, that each suits the strategy,
 * and that a target has too few only if there are no more.
 */
final class NegativeCheck {
  private static final String IN_FIRST_RELEASE =
      " (the first release drew such nodes, so a batch from before an upgrade may have them)";

  /** The time is 0 unless the links that count depend on it. */
  private record Source(int relation, int node, long time) {}

  private final GraphModel model;
  private final NodeArrivals nodes;
  private final SourceLinks links;
  private final @Nullable InDegrees degrees;
  private final @Nullable PastLinks past;

  /** Cached for one tick, so that a hub that is linked to all nodes costs one search. */
  private final Map<Source, List<NodeArrivals.Stay>> firstUnlinked = new HashMap<>();

  private long tick;
  private long negatives;
  private long missing;
  private long ofDoubtfulStrategy;

  NegativeCheck(GraphModel model) {
    this.model = model;
    this.nodes = new NodeArrivals(model);
    this.links = new SourceLinks(model);
    NegativeSettings.Strategy strategy = model.graph.negativeSampling().strategy();
    this.degrees = strategy == NegativeSettings.Strategy.POPULAR ? new InDegrees(model) : null;
    this.past = strategy == NegativeSettings.Strategy.HISTORICAL ? new PastLinks(model) : null;
  }

  void check(GraphBatch graph) {
    if (graph.batch.tick() != tick) {
      tick = graph.batch.tick();
      firstUnlinked.clear();
    }
    for (int i = 0; i < graph.targets.size(); i++) {
      Pair target = graph.targets.get(i).pair();
      Set<Integer> drawn = new HashSet<>();
      for (Pair negative : graph.negatives.get(i)) {
        String problem = problem(negative.dst(), target, graph.batch);
        if (problem != null) {
          throw graph.batch.fault(
              "the negative %s %s", model.describe(negative.src(), negative.dst()), problem);
        }
        drawn.add(negative.dst());
      }
      int wanted = graph.wantedNegatives(graph.targets.get(i));
      if (past != null && wanted > 0) {
        requirePastLinksFirst(past, target, drawn, wanted, graph.batch);
      }
      if (drawn.size() < wanted) {
        requireAllUsed(graph.batch, target, drawn, wanted);
      }
      negatives += drawn.size();
      missing += wanted - drawn.size();
    }
  }

  /** Returns what is wrong with a negative, or null. */
  private @Nullable String problem(int dst, Pair target, Batch batch) {
    // A past link may be drawn even if its edge has since been deleted, and its node with it.
    Answer wasLinked = past == null ? Answer.NO : past.wasLinked(target, dst, batch);
    String absence = wasLinked == Answer.NO ? whyAbsent(dst, target) : null;
    if (absence != null) {
      return absence;
    }
    Optional<EdgeUpdate> link = links.sureLink(target, dst, batch);
    if (link.isPresent()) {
      return "is a real edge (added at " + link.get().arrival.place() + ")";
    } else if (dst == target.src()) {
      return "is a loop";
    }
    Answer isPopular = mayDraw(target, dst, batch);
    ofDoubtfulStrategy += isPopular == Answer.MAYBE || wasLinked == Answer.MAYBE ? 1 : 0;
    return isPopular == Answer.NO
        ? "ends at a node without an in-degree that may count, so it is not popular"
        : null;
  }

  private @Nullable String whyAbsent(int dst, Pair target) {
    NodeArrivals.Stay stay = nodes.lastPossibleStay(dst, tick).orElse(null);
    if (model.type(dst) != model.type(target.dst()) || stay == null) {
      return "ends at no node of that type that the graph has yet";
    } else if (stay.endTick() <= tick) {
      return "ends at a node that has expired" + IN_FIRST_RELEASE;
    } else if (stay.time() > timeLimit(target)) {
      return nodes.isReturn(stay)
          ? "ends at an expired node that returns after the pair's time" + IN_FIRST_RELEASE
          : "ends at a node that first appears after the pair's time";
    }
    return null;
  }

  private Answer mayDraw(Pair target, int node, Batch batch) {
    return degrees == null ? Answer.YES : degrees.mayDraw(target.relation(), node, batch);
  }

  /** Other nodes may only top up the past links. */
  private void requirePastLinksFirst(
      PastLinks earlier, Pair target, Set<Integer> drawn, int wanted, Batch batch) {
    if (drawn.size() == wanted
        && drawn.stream().allMatch(node -> earlier.wasLinked(target, node, batch) != Answer.NO)) {
      return;
    }
    Optional<Integer> passedOver =
        earlier
            .candidates(target)
            .filter(
                node ->
                    isUnused(node, target, drawn)
                        && earlier.wasLinked(target, node, batch) == Answer.YES
                        && links.isSurelyUnlinked(target, node, batch))
            .findFirst();
    if (passedOver.isPresent()) {
      throw batch.fault(
          "the target %s lacks the historical negative %s, which its source was linked to earlier",
          model.describe(target.src(), target.dst()), model.name(passedOver.get()));
    }
  }

  /** A separate target's own destination is no negative, even if that link has expired. */
  private boolean isUnused(int node, Pair target, Set<Integer> drawn) {
    return !drawn.contains(node) && !(model.graph.targets().areSeparate() && node == target.dst());
  }

  private void requireAllUsed(Batch batch, Pair target, Set<Integer> drawn, int wanted) {
    List<NodeArrivals.Stay> unlinked =
        firstUnlinked.computeIfAbsent(
            new Source(target.relation(), target.src(), links.checksSameTime ? target.time() : 0),
            unused ->
                nodes
                    .surelyPresent(model.type(target.dst()), tick)
                    .filter(
                        stay ->
                            links.isSurelyUnlinked(target, stay.node(), batch)
                                && mayDraw(target, stay.node(), batch) == Answer.YES)
                    .limit(model.graph.negatives() + 1L)
                    .toList());
    for (NodeArrivals.Stay stay : unlinked) {
      if (stay.time() <= timeLimit(target) && isUnused(stay.node(), target, drawn)) {
        throw batch.fault(
            "the target %s has %d of %s, though %s could be another",
            model.describe(target.src(), target.dst()),
            drawn.size(),
            ReportText.count(wanted, "negative"),
            model.name(stay.node()));
      }
    }
  }

  private long timeLimit(Pair target) {
    return model.graph.isTemporal() ? target.time() : Arrival.NEVER;
  }

  long missing() {
    return missing;
  }

  void report(Findings findings) {
    findings.checked(
        "negatives: %,d, none a real edge%s or a later node%s%s",
        negatives,
        links.checksSameTime ? " at its time" : "",
        degrees != null ? ", and each with a degree" : past != null ? ", and past links first" : "",
        missing > 0 ? format("; %,d missing for want of nodes", missing) : "");
    if (degrees != null) {
      findings.notChecked("that popular negatives are drawn in proportion to their degrees");
    }
    if (ofDoubtfulStrategy > 0) {
      findings.notChecked(
          "whether %,d of the negatives suit the strategy, as the window or split of their edges is not known",
          ofDoubtfulStrategy);
    }
    Timeline timeline = model.timeline;
    if (missing > 0
        && (timeline.uncertain() > 0 || (model.graph.isTemporal() && timeline.late() > 0))) {
      findings.notChecked(
          "whether a node whose arrival is late or in doubt could have been one of the missing negatives");
    }
  }
}
