package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Says which nodes a source was linked to earlier, for {@code negative-strategy: historical}. */
final class PastLinks {
  private record Source(int relation, int node) {}

  private final GraphModel model;

  /** For each source, its links with each other node in order of time. */
  private final Map<Source, Map<Integer, List<EdgeUpdate>>> bySource = new HashMap<>();

  PastLinks(GraphModel model) {
    this.model = model;
    List<EdgeUpdate> adds = new ArrayList<>();
    model.history.forEachAdd(adds::add);
    model.targetLinks.forEachAdd(adds::add);
    adds.removeIf(add -> add.inTraining == Answer.NO);
    adds.sort(Comparator.comparingLong(add -> add.time));
    for (EdgeUpdate add : adds) {
      for (Link way : model.ways(add.link)) {
        bySource
            .computeIfAbsent(new Source(way.relation(), way.src()), unused -> new LinkedHashMap<>())
            .computeIfAbsent(way.dst(), unused -> new ArrayList<>(1))
            .add(add);
      }
    }
  }

  /** The nodes that a target's source may have been linked to before its time. */
  Stream<Integer> candidates(Pair target) {
    return linksOf(target).entrySet().stream()
        .takeWhile(links -> links.getValue().get(0).time < target.time())
        .map(Map.Entry::getKey);
  }

  private Map<Integer, List<EdgeUpdate>> linksOf(Pair target) {
    return bySource.getOrDefault(new Source(target.relation(), target.src()), Map.of());
  }

  Answer wasLinked(Pair target, int node, Batch batch) {
    List<EdgeUpdate> links = linksOf(target).getOrDefault(node, List.of());
    VisibleEdges graph = VisibleEdges.of(batch, model, target.time());
    Answer any = Answer.NO;
    for (int i = EdgeHistory.lastIndex(links, add -> add.time < target.time());
        i >= 0 && any != Answer.YES && !graph.hasExpired(links.get(i).expiry);
        i--) {
      EdgeUpdate add = links.get(i);
      any =
          any.or(
              Answer.of(
                      add.arrival.latestTick() <= batch.tick(),
                      add.arrival.earliestTick <= batch.tick())
                  .and(add.inTraining)
                  .and(graph.isPairHeldOut(add).not())
                  .and(mayBeDisplaced(links, i, graph) ? Answer.MAYBE : Answer.YES));
    }
    // A target that is late by more than the history misses a link that a later one has replaced.
    return target.time() < graph.horizon ? any.and(Answer.MAYBE) : any;
  }

  /** A late row takes the place of its pair's newer link, and then expires before that would. */
  private static boolean mayBeDisplaced(List<EdgeUpdate> links, int index, VisibleEdges graph) {
    Arrival arrival = links.get(index).arrival;
    return links.subList(0, index).stream()
        .takeWhile(older -> graph.hasExpired(older.expiry))
        .anyMatch(
            older ->
                older.arrival.latestTick() > arrival.earliestTick
                    && older.arrival.earliestTick <= graph.lastTick);
  }
}
