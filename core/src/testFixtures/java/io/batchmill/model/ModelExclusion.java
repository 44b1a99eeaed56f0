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

/** Works out which edges the {@code exclude} option hides in one subgraph. */
final class ModelExclusion {
  /** A batch shows how many of a pair's parallel edges are its targets, but not which ones. */
  private record AmbiguousTarget(Set<Long> ids, long count) {}

  private final String relation;
  private final Set<Set<Node>> hiddenEnds = new HashSet<>();
  private final Map<Node, Set<Long>> hiddenIds = new HashMap<>();
  private final Map<Node, List<AmbiguousTarget>> ambiguous = new HashMap<>();

  /**
   * Takes the pairs whose ends may be hidden, the targets whose ids may be, and the adds that each
   * target may be.
   */
  ModelExclusion(
      ModelOptions options,
      String relation,
      List<DecodedBatch.Pair> pairs,
      List<DecodedBatch.Pair> targets,
      Map<DecodedBatch.Pair, List<Update>> added) {
    this.relation = relation;
    if (options.excludes("pair")) {
      pairs.forEach(pair -> hiddenEnds.add(GraphModel.ends(pair.src(), pair.dst())));
    } else if (options.excludes("id")) {
      GraphModel.counted(targets.stream())
          .forEach((target, count) -> hide(target, count, added.get(target)));
    }
  }

  private void hide(DecodedBatch.Pair target, long count, List<Update> copies) {
    Set<Long> ids = copies.stream().map(Update::edgeId).collect(Collectors.toSet());
    for (Node end : GraphModel.ends(target.src(), target.dst())) {
      if (count == copies.size() || ids.size() == 1) {
        hiddenIds.computeIfAbsent(end, node -> new HashSet<>()).addAll(ids);
      } else {
        ambiguous
            .computeIfAbsent(end, node -> new ArrayList<>())
            .add(new AmbiguousTarget(ids, count));
      }
    }
  }

  boolean certainlyHides(Node node, InEdge in) {
    Update add = in.edge().add;
    return add.relation().equals(relation)
        && (hiddenIds.getOrDefault(node, Set.of()).contains(add.edgeId())
            || hiddenEnds.contains(GraphModel.ends(node, in.neighbour())));
  }

  /** Returns how many more of a node's edges may be hidden by ambiguous targets. */
  long maxAlsoHidden(Node node, List<InEdge> edges) {
    long max = 0;
    for (AmbiguousTarget target : ambiguous.getOrDefault(node, List.of())) {
      max +=
          GraphModel.counted(
                  edges.stream()
                      .map(in -> in.edge().add)
                      .filter(add -> add.relation().equals(relation))
                      .map(Update::edgeId)
                      .filter(target.ids()::contains))
              .values()
              .stream()
              .sorted(Comparator.reverseOrder())
              .limit(target.count())
              .mapToLong(Long::longValue)
              .sum();
    }
    return max;
  }
}
