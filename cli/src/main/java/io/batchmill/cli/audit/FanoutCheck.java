package io.batchmill.cli.audit;

import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.GraphSettings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks that each node has as many edges as its fanout asks for, or else all that it can see. */
final class FanoutCheck {
  private record Slot(int position, int fanoutList) {}

  private final GraphModel model;
  private final Timeline timeline;
  private final Fanouts fanouts;
  private final boolean recent;
  private final InEdges inEdges;
  private long expanded;
  private long doubtful;

  FanoutCheck(GraphModel model, Timeline timeline, Ties splits) {
    this.model = model;
    this.timeline = timeline;
    this.fanouts = model.graph.fanouts();
    this.recent = model.graph.strategy() == GraphSettings.Strategy.RECENT;
    this.inEdges = new InEdges(model, splits);
  }

  /** Takes a batch that has passed the {@link LeakCheck}. */
  void check(GraphBatch batch) {
    int[] hops = new int[batch.nodes.length];
    Arrays.fill(hops, fanouts.hops());
    for (int pair = 0; pair < batch.pairs(); pair++) {
      for (int end : batch.ends(pair)) {
        hops[end] = 0;
      }
    }
    Map<Slot, Map<EdgeHistory.Shown, Integer>> drawn = new HashMap<>();
    batch.draws.forEach(
        (draw, count) -> {
          int hop = hops[draw.position()];
          if (hop == fanouts.hops()) {
            throw batch.seen.fault(name(batch, draw.position()) + " has edges beyond the last hop");
          }
          hops[draw.neighbour()] = Math.min(hops[draw.neighbour()], hop + 1);
          drawn
              .computeIfAbsent(
                  new Slot(draw.position(), model.fanoutList(draw.relation())),
                  unused -> new HashMap<>())
              .merge(draw.edge(), count, Integer::sum);
        });
    for (int position = 0; position < hops.length; position++) {
      if (hops[position] < fanouts.hops()) {
        boolean certain = true;
        for (int list = 0; list < fanouts.lists().size(); list++) {
          Slot slot = new Slot(position, list);
          certain &= check(batch, slot, hops[position], drawn.getOrDefault(slot, Map.of()));
        }
        expanded++;
        doubtful += certain ? 0 : 1;
      }
    }
  }

  /** Returns false if the draw is right only if some edge was not visible, or not the newer. */
  private boolean check(
      GraphBatch batch, Slot slot, int hop, Map<EdgeHistory.Shown, Integer> drawn) {
    int fanout = fanouts.lists().get(slot.fanoutList()).get(hop);
    int count = drawn.values().stream().mapToInt(Integer::intValue).sum();
    boolean full = count == fanout;
    if (fanout != Fanouts.ALL && count > fanout) {
      throw batch.seen.fault(describe(batch, slot, count, fanout));
    } else if (fanout == 0 || (full && !recent)) {
      return true;
    }
    int node = batch.nodes[slot.position()];
    GraphBatch.Subgraph subgraph = batch.subgraphAt(slot.position());
    Matching matching = new Matching(node, subgraph, drawn, full);
    inEdges.visit(
        new InEdges.Row(node, slot.fanoutList()),
        subgraph.view(),
        subgraph.exclusion(),
        matching::next);
    InEdges.Entry missed = matching.missed;
    if (missed != null && !matching.isComplete()) {
      throw batch.seen.fault(
          describe(batch, slot, count, fanout)
              + (full ? ", and lacks the more recent edge " : ", and lacks the visible edge ")
              + model.describe(missed.link().src(), missed.link().dst())
              + " (added at "
              + timeline.place(missed.add().arrival)
              + ")");
    }
    return matching.certain;
  }

  private String describe(GraphBatch batch, Slot slot, int count, int fanout) {
    return name(batch, slot.position())
        + " has "
        + ReportText.count(count, "edge")
        + " at a fanout of "
        + fanout;
  }

  private String name(GraphBatch batch, int position) {
    return "node " + model.name(batch.nodes[position]) + " at n_id[" + position + "]";
  }

  /**
   * Takes a node's edges from the newest back. Each that is surely visible must have been drawn,
   * until those that may be visible explain a full draw.
   */
  private final class Matching {
    private final int node;
    private final GraphBatch.Subgraph subgraph;
    private final boolean full;

    /** The drawn edges, less those that may be visible, and less those that surely are. */
    private final Map<EdgeHistory.Shown, Integer> unexplained;

    private final Map<EdgeHistory.Shown, Integer> unclaimed;

    InEdges.@Nullable Entry missed;
    boolean certain = true;

    Matching(
        int node,
        GraphBatch.Subgraph subgraph,
        Map<EdgeHistory.Shown, Integer> drawn,
        boolean full) {
      this.node = node;
      this.subgraph = subgraph;
      this.full = full;
      this.unexplained = new HashMap<>(drawn);
      this.unclaimed = new HashMap<>(drawn);
    }

    boolean isComplete() {
      return full && unexplained.isEmpty();
    }

    /** Returns whether older edges still matter. */
    boolean next(InEdges.Entry entry) {
      EdgeHistory.Update add = entry.add();
      Chance visible =
          entry
              .drawable()
              .and(subgraph.exclusion().allowsId(node, entry.link(), add))
              .and(subgraph.view().surelyHas(add) ? Chance.YES : Chance.MAYBE);
      if (visible == Chance.NO) {
        return true;
      }
      EdgeHistory.Shown edge = model.history.shown(entry.link(), add);
      if (missed == null) {
        certain &= take(unexplained, edge);
        if (visible == Chance.YES && !take(unclaimed, edge)) {
          missed = entry;
          return full;
        }
      } else if (add.arrival.time != missed.add().arrival.time) {
        return false;
      } else if (!add.arrival.isCertain() || !missed.add().arrival.isCertain()) {
        // Of two edges of one time, idleness may have made this one the later arrival.
        take(unexplained, edge);
      }
      return !isComplete();
    }
  }

  private static boolean take(Map<EdgeHistory.Shown, Integer> edges, EdgeHistory.Shown edge) {
    boolean present = edges.containsKey(edge);
    edges.computeIfPresent(edge, (unused, count) -> count > 1 ? count - 1 : null);
    return present;
  }

  void report(Findings findings) {
    findings.checked(
        "expanded nodes: "
            + ReportText.number(expanded)
            + ", each with its fanout"
            + (recent ? " of the most recent edges" : "")
            + " or all that it can see");
    if (doubtful > 0) {
      findings.notChecked(
          "whether "
              + ReportText.number(doubtful)
              + " of the expanded nodes lack an edge, as its window, its split or whether it is"
              + " their target is not known");
    }
  }
}
