package io.batchmill.cli.audit.graph;

import static java.util.Objects.requireNonNull;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A graph batch in the audit's own numbers, with the edges that each of its subgraphs may show. */
final class GraphBatch {
  /** An edge that was sampled for one position in {@code n_id}, and comes from another. */
  record SampledEdge(int position, int neighbour, int relation, EdgeHistory.EdgeKey key) {}

  private record Source(int node, long time) {
    static Source of(GraphModel.Pair pair) {
      return new Source(pair.src(), pair.time());
    }
  }

  final Batch batch;

  /** The node at each position of {@code n_id}. */
  final int[] nodes;

  final List<GraphModel.Pair> targets;

  /** The negatives of each target. */
  final List<List<GraphModel.Pair>> negatives = new ArrayList<>();

  /** How often the batch has each edge, in order of hops. */
  final Map<SampledEdge, Integer> edges = new LinkedHashMap<>();

  private final GraphModel model;
  private final long[] edgeLabelIndex;
  private final long[] subgraphAt;

  /** One for each pair under {@code before-target}, and otherwise one for the whole batch. */
  private final List<VisibleEdges> subgraphs = new ArrayList<>();

  private final Map<GraphModel.Pair, List<Arrival>> candidates = new HashMap<>();

  GraphBatch(GraphModel model, Batch batch) {
    this.model = model;
    this.batch = batch;
    nodes = model.nodes(batch, batch.content().tensor("n_id").size());
    targets = model.pairs(batch, nodes, 1);
    edgeLabelIndex = batch.longs("edge_label_index");
    subgraphAt = model.graph.isTemporal() ? batch.longs("batch") : new long[nodes.length];
    readEdges();
    assignNegatives(model.pairs(batch, nodes, 0));
    if (model.graph.isTemporal()) {
      addSubgraphOfEachPair();
    } else {
      subgraphs.add(subgraph(targets));
    }
  }

  private void readEdges() {
    long[] index = batch.longs("edge_index");
    int count = index.length / 2;
    int[] relations = model.edgeRelations(batch, count);
    long[] ids = model.history.showsIds ? batch.longs("e_id") : null;
    long[] times = model.history.showsTimes ? batch.longs("edge_time") : null;
    for (int i = 0; i < count; i++) {
      int position = (int) index[count + i];
      int neighbour = (int) index[i];
      if (subgraphAt[position] != subgraphAt[neighbour]) {
        throw batch.fault("edge %d joins the subgraphs of two pairs", i);
      }
      Link link = model.link(relations[i], nodes[neighbour], nodes[position]);
      var key =
          new EdgeHistory.EdgeKey(
              link, ids == null ? null : ids[i], times == null ? null : times[i]);
      edges.merge(new SampledEdge(position, neighbour, relations[i], key), 1, Integer::sum);
    }
  }

  /** Targets of one source and time have the same nodes to choose from, so each gets as many. */
  private void assignNegatives(List<GraphModel.Pair> all) {
    Map<Source, Integer> negativesOf = counted(all.stream().map(Source::of));
    Map<Source, Integer> targetsOf = counted(targets.stream().map(Source::of));
    int next = 0;
    for (GraphModel.Pair target : targets) {
      Source source = Source.of(target);
      int share = negativesOf.getOrDefault(source, 0) / targetsOf.getOrDefault(source, 1);
      int count = Math.min(model.graph.negatives(), share);
      negatives.add(all.subList(next, next + count));
      next += count;
    }
    if (next < all.size()) {
      throw batch.fault("it has negatives that belong to no target");
    }
  }

  /** A negative excludes its own pair of nodes, or else the id of its target. */
  private void addSubgraphOfEachPair() {
    Map<GraphModel.Pair, VisibleEdges> byTarget = new HashMap<>();
    for (GraphModel.Pair target : targets) {
      subgraphs.add(byTarget.computeIfAbsent(target, unused -> subgraph(List.of(target))));
    }
    boolean excludesPairs = model.graph.exclude() == GraphSettings.Exclude.PAIR;
    for (int i = 0; i < targets.size(); i++) {
      for (GraphModel.Pair negative : negatives.get(i)) {
        subgraphs.add(excludesPairs ? subgraph(List.of(negative)) : subgraphs.get(i));
      }
    }
  }

  private VisibleEdges subgraph(List<GraphModel.Pair> pairs) {
    VisibleEdges visible = VisibleEdges.of(batch, model.graph.visibility(), pairs.get(0).time());
    if (model.graph.exclude() == GraphSettings.Exclude.PAIR) {
      pairs.forEach(visible::excludePair);
    } else if (model.graph.exclude() == GraphSettings.Exclude.ID) {
      counted(pairs.stream())
          .forEach(
              (target, count) ->
                  visible.excludeIds(
                      target, count, candidates(target).stream().map(model::edgeId).toList()));
    }
    return visible;
  }

  VisibleEdges visibleAt(int position) {
    return subgraphs.get((int) subgraphAt[position]);
  }

  /** The number of targets and negatives. */
  int pairCount() {
    return edgeLabelIndex.length / 2;
  }

  /** The positions of a pair's source and destination. */
  int[] positions(int pair) {
    int src = (int) edgeLabelIndex[pair];
    int dst = (int) edgeLabelIndex[pairCount() + pair];
    if (model.graph.isTemporal() && (subgraphAt[src] != pair || subgraphAt[dst] != pair)) {
      throw batch.fault("pair %d is not in its own subgraph", pair);
    }
    return new int[] {src, dst};
  }

  /** The adds of the input that a target may be. */
  List<Arrival> candidates(GraphModel.Pair target) {
    return candidates.computeIfAbsent(
        target, unused -> requireNonNull(model.find(target, batch)).candidates(batch.tick()));
  }

  private static <T> Map<T, Integer> counted(Stream<T> items) {
    return items.collect(Collectors.toMap(item -> item, item -> 1, Integer::sum));
  }
}
