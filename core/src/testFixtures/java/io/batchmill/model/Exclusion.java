package io.batchmill.model;

import io.batchmill.model.ModelGraph.InEdge;
import io.batchmill.model.ModelGraph.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What {@code exclude} hides in one subgraph. */
final class Exclusion {
  /** A batch does not say which copies of a pair are its targets, only how many of them. */
  private record Choice(Set<Long> ids, long count) {}

  private final String relation;
  private final Set<Set<Node>> hiddenEnds = new HashSet<>();
  private final Map<Node, Set<Long>> hiddenIds = new HashMap<>();
  private final Map<Node, List<Choice>> choices = new HashMap<>();

  /**
   * Takes the pairs whose ends may be hidden, the targets whose ids may be, and the adds that each
   * target may be.
   */
  Exclusion(
      ModelKeys keys,
      String relation,
      List<ShownBatch.Pair> pairs,
      List<ShownBatch.Pair> targets,
      Map<ShownBatch.Pair, List<Update>> added) {
    this.relation = relation;
    if (keys.excludes("pair")) {
      pairs.forEach(pair -> hiddenEnds.add(GraphModel.ends(pair.src(), pair.dst())));
    } else if (keys.excludes("id")) {
      GraphModel.counted(targets.stream())
          .forEach((target, count) -> hide(target, count, added.get(target)));
    }
  }

  private void hide(ShownBatch.Pair target, long count, List<Update> copies) {
    Set<Long> ids = copies.stream().map(Update::edgeId).collect(Collectors.toSet());
    for (Node end : GraphModel.ends(target.src(), target.dst())) {
      if (count == copies.size() || ids.size() == 1) {
        hiddenIds.computeIfAbsent(end, node -> new HashSet<>()).addAll(ids);
      } else {
        choices.computeIfAbsent(end, node -> new ArrayList<>()).add(new Choice(ids, count));
      }
    }
  }

  boolean surelyHides(Node node, InEdge in) {
    Update add = in.edge().add;
    return add.relation().equals(relation)
        && (hiddenIds.getOrDefault(node, Set.of()).contains(add.edgeId())
            || hiddenEnds.contains(GraphModel.ends(node, in.neighbour())));
  }

  /** How many more of a node's edges may be hidden. */
  long mostAlsoHidden(Node node, List<InEdge> edges) {
    long most = 0;
    for (Choice choice : choices.getOrDefault(node, List.of())) {
      most +=
          GraphModel.counted(
                  edges.stream()
                      .map(in -> in.edge().add)
                      .filter(add -> add.relation().equals(relation))
                      .map(Update::edgeId)
                      .filter(choice.ids()::contains))
              .values()
              .stream()
              .sorted(Comparator.reverseOrder())
              .limit(choice.count())
              .mapToLong(Long::longValue)
              .sum();
    }
    return most;
  }
}
