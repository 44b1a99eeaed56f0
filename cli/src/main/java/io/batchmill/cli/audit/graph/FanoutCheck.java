package io.batchmill.cli.audit.graph;

import static io.batchmill.cli.report.ReportText.format;

import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks that each expanded node has as many edges as its fanout, or else all that it can see.
 * Under {@code strategy: recent} they must be the most recent ones.
 */
final class FanoutCheck {
  /** The edges of a node, or of a position in {@code n_id}, that share one list of fanouts. */
  private record Neighbourhood(int node, int fanoutList) {}

  private final GraphModel model;
  private final Fanouts fanouts;
  private final boolean recent;
  private final Map<Neighbourhood, InEdges> inEdges = new HashMap<>();
  private long expanded;
  private long uncertain;

  /**
   * Whether the current node's sample omits an edge whose visibility the audit cannot determine.
   */
  private boolean nodeIsUncertain;

  FanoutCheck(GraphModel model) {
    this.model = model;
    this.fanouts = model.graph.fanouts();
    this.recent = model.graph.strategy() == GraphSettings.Strategy.RECENT;
    Map<Neighbourhood, List<EdgeUpdate>> edges = new HashMap<>();
    model.history.forEachAdd(
        add -> {
          if (add.inTraining.and(add.hasWeight) != Answer.NO) {
            for (Neighbourhood each : neighbourhoods(add.link)) {
              edges.computeIfAbsent(each, unused -> new ArrayList<>(1)).add(add);
            }
          }
        });
    edges.forEach((each, adds) -> inEdges.put(each, InEdges.of(adds)));
  }

  /** An edge can be sampled for its destination, and if it has a reverse, for its source too. */
  private List<Neighbourhood> neighbourhoods(Link link) {
    GraphSchema schema = model.graph.schema();
    Neighbourhood forward = neighbourhood(link.dst(), link.relation());
    return schema.reverse(link.relation()) != GraphSchema.NONE
            || (model.graph.undirected() && link.src() != link.dst())
        ? List.of(forward, neighbourhood(link.src(), schema.reverseOrSame(link.relation())))
        : List.of(forward);
  }

  private Neighbourhood neighbourhood(int node, int relation) {
    return new Neighbourhood(node, fanouts.perRelation() ? relation : 0);
  }

  void check(GraphBatch graph) {
    int[] hops = new int[graph.nodes.length];
    Arrays.fill(hops, fanouts.hops());
    for (int pair = 0; pair < graph.pairCount(); pair++) {
      for (int position : graph.positions(pair)) {
        hops[position] = 0;
      }
    }
    Map<Neighbourhood, Map<EdgeHistory.EdgeKey, Integer>> samples = new HashMap<>();
    graph.edges.forEach(
        (edge, count) -> {
          int hop = hops[edge.position()];
          if (hop == fanouts.hops()) {
            throw graph.batch.fault(
                "%s has edges beyond the last hop", name(graph, edge.position()));
          }
          hops[edge.neighbour()] = Math.min(hops[edge.neighbour()], hop + 1);
          samples
              .computeIfAbsent(
                  neighbourhood(edge.position(), edge.relation()), unused -> new HashMap<>())
              .merge(edge.key(), count, Integer::sum);
        });
    for (int position = 0; position < hops.length; position++) {
      if (hops[position] < fanouts.hops()) {
        nodeIsUncertain = false;
        for (int list = 0; list < fanouts.lists().size(); list++) {
          var sample = samples.getOrDefault(new Neighbourhood(position, list), Map.of());
          checkSample(graph, position, list, hops[position], sample);
        }
        expanded++;
        uncertain += nodeIsUncertain ? 1 : 0;
      }
    }
  }

  private void checkSample(
      GraphBatch graph, int position, int list, int hop, Map<EdgeHistory.EdgeKey, Integer> sample) {
    int fanout = fanouts.lists().get(list).get(hop);
    int size = sample.values().stream().mapToInt(Integer::intValue).sum();
    boolean full = size == fanout;
    if (fanout != Fanouts.ALL && size > fanout) {
      throw graph.batch.fault("%s", describe(graph, position, size, fanout));
    } else if (fanout == 0 || (full && !recent)) {
      return;
    }
    Neighbourhood neighbourhood = new Neighbourhood(graph.nodes[position], list);
    EdgeUpdate add = findMissing(neighbourhood, graph.visibleAt(position), sample, fanout, full);
    if (add != null) {
      throw graph.batch.fault(
          "%s, and lacks the %s edge %s (added at %s)",
          describe(graph, position, size, fanout),
          full ? "more recent" : "visible",
          model.describe(add.link.src(), add.link.dst()),
          add.arrival.place());
    }
  }

  /**
   * Goes through a node's edges from the newest back, and returns the first that is surely visible
   * but was not sampled. It stops once the edges that may be visible account for a full sample.
   */
  private @Nullable EdgeUpdate findMissing(
      Neighbourhood neighbourhood,
      VisibleEdges visible,
      Map<EdgeHistory.EdgeKey, Integer> sample,
      int fanout,
      boolean full) {
    InEdges candidates = inEdges.get(neighbourhood);
    if (candidates == null) {
      return null;
    }
    // How many edges of each key so far may be visible, and how many surely are.
    Map<EdgeHistory.EdgeKey, Integer> possible = new HashMap<>();
    Map<EdgeHistory.EdgeKey, Integer> sure = new HashMap<>();
    int accountedFor = 0;
    EdgeUpdate missing = null;
    for (int i = candidates.newestBefore(candidates.edges.size(), visible);
        i >= 0;
        i = candidates.newestBefore(i, visible)) {
      EdgeUpdate add = candidates.edges.get(i);
      Answer isVisible = visible.shows(neighbourhood.node(), add);
      if (isVisible == Answer.NO) {
        continue;
      } else if (missing != null && add.arrival.time != missing.arrival.time) {
        break;
      } else if (missing != null && add.arrival.isCertain() && missing.arrival.isCertain()) {
        // Edges with equal times change order only if an idle partition moved one to a later tick.
        continue;
      }
      EdgeHistory.EdgeKey key = model.history.key(add);
      int sampled = sample.getOrDefault(key, 0);
      boolean inSample = possible.merge(key, 1, Integer::sum) <= sampled;
      if (missing == null) {
        nodeIsUncertain |= !inSample;
        missing =
            isVisible == Answer.YES && sure.merge(key, 1, Integer::sum) > sampled ? add : null;
      }
      accountedFor += inSample ? 1 : 0;
      if (full && accountedFor == fanout) {
        return null;
      } else if (!full && missing != null) {
        break;
      }
    }
    return missing;
  }

  private String describe(GraphBatch graph, int position, int size, int fanout) {
    return format(
        "%s has %s at a fanout of %d",
        name(graph, position), ReportText.count(size, "edge"), fanout);
  }

  private String name(GraphBatch graph, int position) {
    return "node " + model.name(graph.nodes[position]) + " at n_id[" + position + "]";
  }

  void report(Findings findings) {
    findings.checked(
        "expanded nodes: %,d, each with its fanout%s or all that it can see",
        expanded, recent ? " of the most recent edges" : "");
    if (uncertain > 0) {
      findings.notChecked(
          "whether %,d of the expanded nodes lack an edge, as its window, its split or whether it is their target is not known",
          uncertain);
    }
  }
}
