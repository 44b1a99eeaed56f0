package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.graph.GraphSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The edges that {@code visibility} and {@code exclude} let one subgraph show. */
final class VisibleEdges {
  private record IdAtNode(int node, @Nullable Long id) {}

  private final long window;

  /** The last tick whose updates count. */
  private final long lastTick;

  /** Under {@code before-target}, the time of the subgraph's pair. Otherwise there is no limit. */
  private final long timeLimit;

  // Only edges of the targets' own relation are excluded.
  private int excludedRelation = -1;
  private final Set<Link.NodePair> excludedPairs = new HashSet<>();
  private final Map<IdAtNode, Answer> allowedIds = new HashMap<>();

  private VisibleEdges(long window, long lastTick, long timeLimit) {
    this.window = window;
    this.lastTick = lastTick;
    this.timeLimit = timeLimit;
  }

  static VisibleEdges of(Batch batch, GraphSettings.Visibility visibility, long pairTime) {
    return switch (visibility) {
      case WINDOW -> afterTick(batch);
      case BEFORE_WINDOW -> new VisibleEdges(batch.window(), batch.window() - 1, Arrival.NEVER);
      case BEFORE_TARGET -> new VisibleEdges(batch.window(), batch.tick(), pairTime);
    };
  }

  /** The graph after all updates of a batch's tick. */
  static VisibleEdges afterTick(Batch batch) {
    return new VisibleEdges(batch.window(), batch.tick(), Arrival.NEVER);
  }

  void excludePair(GraphModel.Pair pair) {
    excludedRelation = pair.relation();
    excludedPairs.add(Link.NodePair.of(pair.src(), pair.dst()));
  }

  /**
   * Excludes the ids of {@code count} equal targets. A batch does not say which of the {@code
   * candidates} they are, so an id is surely excluded only if there is no other choice.
   */
  void excludeIds(GraphModel.Pair target, int count, List<Long> candidates) {
    excludedRelation = target.relation();
    boolean sure = count == candidates.size() || Set.copyOf(candidates).size() == 1;
    for (Long id : candidates) {
      allowedIds.merge(
          new IdAtNode(target.src(), id), sure ? Answer.NO : Answer.MAYBE, Answer::and);
      allowedIds.merge(
          new IdAtNode(target.dst(), id), sure ? Answer.NO : Answer.MAYBE, Answer::and);
    }
  }

  boolean excludes(Link link) {
    return link.relation() == excludedRelation && excludedPairs.contains(link.nodePair());
  }

  /** Whether an add's id lets it be sampled for a node. */
  Answer allowsId(int node, EdgeUpdate add) {
    return add.link.relation() == excludedRelation
        ? allowedIds.getOrDefault(new IdAtNode(node, add.id), Answer.YES)
        : Answer.YES;
  }

  /** False for the adds at the end of a sorted list, which are surely too late to be visible. */
  boolean isEarlyEnough(EdgeUpdate add) {
    long tick = add.arrival.earliestTick;
    return tick < window || (tick <= lastTick && add.arrival.time < timeLimit);
  }

  boolean mayHave(EdgeUpdate.Lifetime edge) {
    return whyAbsent(edge) == null;
  }

  /** Why an edge is surely not in the graph; null if it may be. */
  @Nullable String whyAbsent(EdgeUpdate.Lifetime edge) {
    if (edge.firstTick() > lastTick || edge.time() >= timeLimit) {
      return "is later than visibility allows";
    } else if (edge.expiry() <= window) {
      return "has expired";
    }
    return appliesRemoval(edge.removalTick(), edge.removalTime())
        ? "was deleted or replaced"
        : null;
  }

  boolean surelyHas(EdgeUpdate add) {
    return add.arrival.latestTick() <= lastTick
        && add.arrival.time < timeLimit
        && add.expiry > window
        && !appliesRemoval(add.maybeRemoved.tick(), add.maybeRemoved.time());
  }

  private boolean appliesRemoval(long tick, long time) {
    return tick <= lastTick && (tick < window || time < timeLimit);
  }
}
