package io.batchmill.cli.audit;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code exclude} hides in one subgraph. */
final class Exclusion {
  private record IdAt(int node, @Nullable Long id) {}

  private final int relation;
  private final Set<GraphModel.Ends> pairs = new HashSet<>();

  /** Whether each is shown all the same. */
  private final Map<IdAt, Chance> ids = new HashMap<>();

  Exclusion(int relation) {
    this.relation = relation;
  }

  void hidePair(GraphModel.Target pair) {
    pairs.add(GraphModel.Ends.of(pair.src(), pair.dst()));
  }

  /**
   * Hides the ids of targets that look alike.
   *
   * @param count how many of them the subgraph is drawn for
   * @param copies the id of each add that they may be, since a batch does not say which they are
   */
  void hideIds(GraphModel.Target target, int count, List<Long> copies) {
    Chance shown =
        count == copies.size() || Set.copyOf(copies).size() == 1 ? Chance.NO : Chance.MAYBE;
    for (Long id : copies) {
      ids.merge(new IdAt(target.src(), id), shown, Chance::and);
      ids.merge(new IdAt(target.dst(), id), shown, Chance::and);
    }
  }

  boolean hidesPair(EdgeHistory.Link link) {
    return link.relation() == relation && pairs.contains(link.ends());
  }

  /** Whether an add's id lets it be drawn for a node. */
  Chance allowsId(int node, EdgeHistory.Link link, EdgeHistory.Update add) {
    return link.relation() == relation
        ? ids.getOrDefault(new IdAt(node, add.id), Chance.YES)
        : Chance.YES;
  }
}
