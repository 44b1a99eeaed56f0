package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Says which nodes have an in-degree, and so may be drawn by {@code negative-strategy: popular}.
 */
final class InDegrees {
  private final GraphModel model;

  /** By relation and then by node. */
  private final Map<Integer, Map<Integer, InEdges>> edges = new HashMap<>();

  /** By relation, for one tick. */
  private final Map<Integer, Answer> anyHasDegree = new HashMap<>();

  private long tick;

  InDegrees(GraphModel model) {
    this.model = model;
    Map<Integer, Map<Integer, List<EdgeUpdate>>> adds = new HashMap<>();
    model.history.forEachAdd(
        add -> {
          if (add.inTraining != Answer.NO) {
            for (Link way : model.ways(add.link)) {
              adds.computeIfAbsent(way.relation(), unused -> new HashMap<>())
                  .computeIfAbsent(way.dst(), unused -> new ArrayList<>(1))
                  .add(add);
            }
          }
        });
    adds.forEach(
        (relation, byNode) ->
            byNode.forEach(
                (node, its) ->
                    edges
                        .computeIfAbsent(relation, unused -> new HashMap<>())
                        .put(node, InEdges.of(its))));
  }

  /** While no node has a degree, all may be drawn. */
  Answer mayDraw(int relation, int node, Batch batch) {
    if (batch.tick() != tick) {
      tick = batch.tick();
      anyHasDegree.clear();
    }
    return hasDegree(relation, node, batch)
        .or(anyHasDegree.computeIfAbsent(relation, unused -> findAny(relation, batch)).not());
  }

  private Answer findAny(int relation, Batch batch) {
    Answer any = Answer.NO;
    for (Iterator<Integer> nodes = edges.getOrDefault(relation, Map.of()).keySet().iterator();
        any != Answer.YES && nodes.hasNext(); ) {
      any = any.or(hasDegree(relation, nodes.next(), batch));
    }
    return any;
  }

  private Answer hasDegree(int relation, int node, Batch batch) {
    InEdges its = edges.getOrDefault(relation, Map.of()).get(node);
    if (its == null) {
      return Answer.NO;
    }
    VisibleEdges graph =
        model.graph.visibility() == GraphSettings.Visibility.WINDOW
            ? VisibleEdges.afterTick(batch)
            : VisibleEdges.beforeWindow(batch);
    Answer any = Answer.NO;
    for (int i = its.newestBefore(its.edges.size(), graph);
        i >= 0 && any != Answer.YES;
        i = its.newestBefore(i, graph)) {
      EdgeUpdate add = its.edges.get(i);
      any = any.or(graph.has(add).and(add.inTraining).and(add.isPairHeldOut(graph.lastTick).not()));
    }
    return any;
  }
}
