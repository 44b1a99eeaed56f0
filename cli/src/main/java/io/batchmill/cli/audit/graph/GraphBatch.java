package io.batchmill.cli.audit.graph;

import static java.util.Objects.requireNonNull;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.FeatureDigest;
import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A graph batch in the audit's own numbers, with the edges that each of its subgraphs may show. */
final class GraphBatch {
  /** An edge that was sampled for one position in {@code n_id}, and comes from another. */
  record SampledEdge(int position, int neighbour, int relation, EdgeHistory.EdgeKey key) {}

  final Batch batch;

  /** The node at each position of {@code n_id}. */
  final int[] nodes;

  final List<Target> targets;

  /** The drawn negatives of each target. */
  final List<List<Pair>> negatives = new ArrayList<>();

  /** How often the batch has each edge, in order of hops. */
  final Map<SampledEdge, Integer> edges;

  private final GraphModel model;

  /** The targets, and then the negatives. */
  private final List<Pair> pairs;

  private final int[] targetOfPair;
  private final long[] edgeLabelIndex;
  private final long[] subgraphAt;

  /** One for each pair under {@code before-target}, and otherwise one for the whole batch. */
  private final List<VisibleEdges> subgraphs = new ArrayList<>();

  private final Map<Target, List<Arrival>> candidates = new HashMap<>();

  /** Its targets must have been matched with the input. */
  GraphBatch(GraphModel model, Batch batch) {
    this.model = model;
    this.batch = batch;
    nodes = model.nodes(batch, batch.content().tensor("n_id").size());
    pairs = model.targets.pairs(batch, nodes);
    targets = model.targets.of(batch, pairs);
    edgeLabelIndex =
        model.graph.predictsNodes()
            ? LongStream.range(0, 2L * pairs.size()).map(i -> i % pairs.size()).toArray()
            : batch.longs("edge_label_index");
    subgraphAt = model.graph.isTemporal() ? batch.longs("batch") : new long[nodes.length];
    edges = readEdges(model, batch, nodes);
    for (SampledEdge edge : edges.keySet()) {
      if (subgraphAt[edge.position()] != subgraphAt[edge.neighbour()]) {
        throw batch.fault("an edge of n_id[%d] joins the subgraphs of two pairs", edge.position());
      }
    }
    targetOfPair = IntStream.range(0, pairs.size()).toArray();
    assignNegatives();
    if (model.graph.isTemporal()) {
      addSubgraphOfEachPair();
    } else {
      VisibleEdges visible = VisibleEdges.of(batch, model, 0);
      targets.stream()
          .collect(Collectors.toMap(target -> target, target -> 1, Integer::sum))
          .forEach((target, count) -> exclude(target, count, target.pair(), visible));
      subgraphs.add(visible);
    }
  }

  static Map<SampledEdge, Integer> readEdges(GraphModel model, Batch batch, int[] nodes) {
    long[] index = batch.longs("edge_index");
    int count = index.length / 2;
    int[] relations = model.edgeRelations(batch, count);
    long[] ids = model.history.showsIds ? batch.longs("e_id") : null;
    long[] times = model.history.showsTimes ? batch.longs("edge_time") : null;
    long[] features =
        model.graph.features().onEdges()
            ? FeatureDigest.ofRows(batch.content().tensor("edge_attr"))
            : new long[count];
    Map<SampledEdge, Integer> edges = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      int position = (int) index[count + i];
      int neighbour = (int) index[i];
      Link link = model.link(relations[i], nodes[neighbour], nodes[position]);
      var key =
          new EdgeHistory.EdgeKey(
              link, ids == null ? null : ids[i], times == null ? null : times[i], features[i]);
      edges.merge(new SampledEdge(position, neighbour, relations[i], key), 1, Integer::sum);
    }
    return edges;
  }

  /** How many negatives a target is to have. */
  int wantedNegatives(Target target) {
    int split = model.settings.splits().names().indexOf(batch.split());
    return model.targets.isLink(target) ? model.graph.negativeSampling().counts().get(split) : 0;
  }

  /**
   * The negatives are in the order of their targets. One that has too few has used up all nodes
   * that it may have, so the next target's first is a repeat, or a separate target's own node.
   */
  private void assignNegatives() {
    int next = targets.size();
    for (int i = 0; i < targets.size(); i++) {
      Pair target = targets.get(i).pair();
      Set<Integer> used =
          new HashSet<>(model.graph.targets().areSeparate() ? Set.of(target.dst()) : Set.of());
      int first = next;
      int end = Math.min(pairs.size(), first + wantedNegatives(targets.get(i)));
      while (next < end
          && pairs.get(next).src() == target.src()
          && pairs.get(next).time() == target.time()
          && used.add(pairs.get(next).dst())) {
        targetOfPair[next++] = i;
      }
      negatives.add(pairs.subList(first, next));
    }
    if (next < pairs.size()) {
      throw batch.fault(
          "the negative %s belongs to no target: it is one too many, lacks its target's source and time, or repeats a node",
          model.describe(pairs.get(next).src(), pairs.get(next).dst()));
    }
  }

  /** A negative excludes its own pair of nodes, or else the id of its target. */
  private void addSubgraphOfEachPair() {
    for (int pair = 0; pair < pairs.size(); pair++) {
      VisibleEdges visible = VisibleEdges.of(batch, model, pairs.get(pair).time());
      exclude(targets.get(targetOfPair[pair]), 1, pairs.get(pair), visible);
      subgraphs.add(visible);
    }
  }

  /**
   * Excludes what {@code count} equal targets hide. A batch may not say which records they are, so
   * an edge is surely excluded only if there is no other choice.
   */
  private void exclude(Target target, int count, Pair pair, VisibleEdges visible) {
    List<Targets.Hiding> hidings =
        model.targets.hideByRecord()
            ? candidates(target).stream().map(model.targets::hiding).toList()
            : List.of(model.targets.commonHiding());
    Answer surely =
        Answer.of(
            (count == hidings.size() && !model.repeatsItems()) || Set.copyOf(hidings).size() == 1,
            true);
    for (Targets.Hiding hiding : hidings) {
      if (hiding.by() == GraphSettings.Exclude.PAIR) {
        visible.excludePair(pair, surely);
      } else if (hiding.by() == GraphSettings.Exclude.ID && hiding.id() != null) {
        visible.excludeId(target.pair(), hiding.id(), model.graph.targets().areSeparate(), surely);
      }
    }
  }

  VisibleEdges visibleAt(int position) {
    return subgraphs.get((int) subgraphAt[position]);
  }

  /** The number of targets and negatives. */
  int pairCount() {
    return pairs.size();
  }

  /** The positions of a pair's source and destination. */
  int[] positions(int pair) {
    int src = (int) edgeLabelIndex[pair];
    int dst = (int) edgeLabelIndex[pairCount() + pair];
    boolean shares = model.graph.sharesSources();
    if (model.graph.isTemporal()
        && (subgraphAt[src] != (shares ? targetOfPair[pair] : pair) || subgraphAt[dst] != pair)) {
      throw batch.fault("pair %d is not in its own subgraph", pair);
    } else if (shares && src != targetOfPair[pair]) {
      throw batch.fault("pair %d does not share its target's source", pair);
    }
    return new int[] {src, dst};
  }

  /** The records of the input that a target may be. */
  List<Arrival> candidates(Target target) {
    return candidates.computeIfAbsent(
        target, unused -> requireNonNull(model.find(target, batch)).candidates(batch.tick()));
  }
}
