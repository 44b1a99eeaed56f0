package io.batchmill.cli.audit;

import static java.util.Objects.requireNonNull;

import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A graph batch in the audit's own numbers, with the rules of each of its subgraphs. */
final class GraphBatch {
  /** An edge that was drawn for one position in {@code n_id}, and leads to another. */
  record Draw(int position, int neighbour, int relation, EdgeHistory.Shown edge) {}

  record Subgraph(View view, Exclusion exclusion) {}

  private record Start(int src, long time) {
    static Start of(GraphModel.Target pair) {
      return new Start(pair.src(), pair.time());
    }
  }

  final Seen seen;
  final int[] nodes;
  final List<GraphModel.Target> targets;

  /** Each target's negatives. */
  final List<List<GraphModel.Target>> negatives = new ArrayList<>();

  /** How often the batch has each draw, hop by hop. */
  final Map<Draw, Integer> draws;

  private final GraphModel model;
  private final Stock stock;
  private final long[] pairEnds;
  private final long[] subgraphOfNode;
  private final List<Subgraph> subgraphs = new ArrayList<>();
  private final Map<GraphModel.Target, List<Arrival>> copies = new HashMap<>();

  GraphBatch(GraphModel model, Stock stock, Seen seen) {
    this.model = model;
    this.stock = stock;
    this.seen = seen;
    this.nodes = model.nodes(seen, seen.document().tensor("n_id").size());
    this.targets = model.pairs(seen, nodes, 1);
    this.pairEnds = seen.longs("edge_label_index");
    this.subgraphOfNode = model.graph.isTemporal() ? seen.longs("batch") : new long[nodes.length];
    this.draws = readDraws();
    assignNegatives(model.pairs(seen, nodes, 0));
    if (model.graph.isTemporal()) {
      Map<GraphModel.Target, Subgraph> alike = new HashMap<>();
      for (GraphModel.Target target : targets) {
        subgraphs.add(alike.computeIfAbsent(target, unused -> subgraph(List.of(target))));
      }
      for (int i = 0; i < targets.size(); i++) {
        for (GraphModel.Target negative : negatives.get(i)) {
          subgraphs.add(
              model.graph.exclude() == GraphSettings.Exclude.PAIR
                  ? subgraph(List.of(negative))
                  : subgraphs.get(i));
        }
      }
    } else {
      subgraphs.add(subgraph(targets));
    }
  }

  private Map<Draw, Integer> readDraws() {
    long[] index = seen.longs("edge_index");
    int edges = index.length / 2;
    int[] relations = model.edgeRelations(seen, edges);
    long[] ids = model.rules.showsIds() ? seen.longs("e_id") : null;
    long[] times = model.rules.showsTimes() ? seen.longs("edge_time") : null;
    return counted(
        IntStream.range(0, edges)
            .mapToObj(
                e -> {
                  int position = (int) index[edges + e];
                  int neighbour = (int) index[e];
                  if (subgraphOfNode[position] != subgraphOfNode[neighbour]) {
                    throw seen.fault("edge " + e + " joins the subgraphs of two pairs");
                  }
                  return new Draw(
                      position,
                      neighbour,
                      relations[e],
                      new EdgeHistory.Shown(
                          model.link(relations[e], nodes[neighbour], nodes[position]),
                          ids == null ? null : ids[e],
                          times == null ? null : times[e]));
                }));
  }

  /** Targets of one source and time have the same nodes to draw from, and so get equally many. */
  private void assignNegatives(List<GraphModel.Target> all) {
    Map<Start, Integer> negativesOf = counted(all.stream().map(Start::of));
    Map<Start, Integer> targetsOf = counted(targets.stream().map(Start::of));
    int next = 0;
    for (GraphModel.Target target : targets) {
      Start start = Start.of(target);
      int count =
          Math.min(
              model.graph.negatives(),
              negativesOf.getOrDefault(start, 0) / targetsOf.getOrDefault(start, 1));
      negatives.add(all.subList(next, next + count));
      next += count;
    }
    if (next < all.size()) {
      throw seen.fault("it has negatives that belong to no target");
    }
  }

  private Subgraph subgraph(List<GraphModel.Target> pairs) {
    Exclusion exclusion = new Exclusion(pairs.get(0).relation());
    if (model.graph.exclude() == GraphSettings.Exclude.PAIR) {
      pairs.forEach(exclusion::hidePair);
    } else if (model.graph.exclude() == GraphSettings.Exclude.ID) {
      counted(pairs.stream())
          .forEach(
              (target, count) ->
                  exclusion.hideIds(
                      target, count, copies(target).stream().map(model::edgeId).toList()));
    }
    return new Subgraph(View.of(seen, model.graph.visibility(), pairs.get(0).time()), exclusion);
  }

  Subgraph subgraphAt(int position) {
    return subgraphs.get((int) subgraphOfNode[position]);
  }

  /** The targets and the negatives. */
  int pairs() {
    return pairEnds.length / 2;
  }

  /** The positions of a pair's two ends. */
  int[] ends(int pair) {
    int[] ends = {(int) pairEnds[pair], (int) pairEnds[pairs() + pair]};
    if (model.graph.isTemporal()
        && (subgraphOfNode[ends[0]] != pair || subgraphOfNode[ends[1]] != pair)) {
      throw seen.fault("pair " + pair + " is not in its own subgraph");
    }
    return ends;
  }

  /** The adds that a target may be. */
  List<Arrival> copies(GraphModel.Target target) {
    return copies.computeIfAbsent(
        target, unused -> requireNonNull(stock.find(target)).mayBeIn(seen.tick()));
  }

  private static <T> Map<T, Integer> counted(Stream<T> items) {
    Map<T, Integer> counts = new LinkedHashMap<>();
    items.forEach(item -> counts.merge(item, 1, Integer::sum));
    return counts;
  }
}
