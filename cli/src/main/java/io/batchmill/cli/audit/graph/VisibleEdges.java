package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The edges that {@code visibility} and {@code exclude} let one subgraph show. */
final class VisibleEdges {
  /**
   * An add's id hides edges at either of its ends, and a separate target's only between the two.
   */
  private record HiddenId(Object ends, @Nullable Long id) {}

  /** The last tick whose updates count. */
  final long lastTick;

  /** Under {@code before-target}, the time of the subgraph's pair. Otherwise there is no limit. */
  final long timeLimit;

  /** What was deleted or replaced before this window is no longer stored. */
  final long horizon;

  private final Batch batch;

  /** The time from which {@code retention} counts. */
  private final long retentionStart;

  private final long earliestTime;

  // Only edges of the targets' own relation are excluded.
  private int excludedRelation = -1;
  private final Map<Link.NodePair, Answer> excludedPairs = new HashMap<>();
  private final Map<HiddenId, Answer> excludedIds = new HashMap<>();

  private VisibleEdges(Batch batch, long lastTick) {
    this.batch = batch;
    this.lastTick = lastTick;
    this.timeLimit = Arrival.NEVER;
    this.horizon = batch.window();
    this.retentionStart = batch.window();
    this.earliestTime = Long.MIN_VALUE;
  }

  private VisibleEdges(Batch batch, GraphModel model, long pairTime) {
    this.batch = batch;
    this.lastTick = batch.tick();
    this.timeLimit = pairTime;
    long oldestStored = batch.window() - model.retention.history;
    this.horizon = model.timeline.windowOf(oldestStored);
    this.retentionStart = Math.max(oldestStored, model.timeline.windowOf(pairTime));
    OptionalLong lookBack = model.retention.lookBack;
    this.earliestTime = lookBack.isEmpty() ? Long.MIN_VALUE : pairTime - lookBack.getAsLong();
  }

  static VisibleEdges of(Batch batch, GraphModel model, long pairTime) {
    return switch (model.graph.visibility()) {
      case WINDOW -> afterTick(batch);
      case BEFORE_WINDOW -> beforeWindow(batch);
      case BEFORE_TARGET -> new VisibleEdges(batch, model, pairTime);
    };
  }

  /** The graph after all updates of a batch's tick. */
  static VisibleEdges afterTick(Batch batch) {
    return new VisibleEdges(batch, batch.tick());
  }

  static VisibleEdges beforeWindow(Batch batch) {
    return new VisibleEdges(batch, batch.window() - 1);
  }

  void excludePair(Pair pair, Answer surely) {
    excludedRelation = pair.relation();
    excludedPairs.merge(pair.nodes(), surely, Answer::or);
  }

  void excludeId(Pair target, long id, boolean onlyBetweenEnds, Answer surely) {
    excludedRelation = target.relation();
    for (Object ends :
        onlyBetweenEnds ? List.of(target.nodes()) : List.of(target.src(), target.dst())) {
      excludedIds.merge(new HiddenId(ends, id), surely, Answer::or);
    }
  }

  /** Whether all of a link's edges are surely excluded. */
  boolean excludes(Link link) {
    return link.relation() == excludedRelation && excludedPairs.get(link.nodePair()) == Answer.YES;
  }

  /** Whether {@code exclude} hides an add from a node. */
  Answer excludes(int node, EdgeUpdate add) {
    if (add.link.relation() != excludedRelation) {
      return Answer.NO;
    }
    return excludedPairs
        .getOrDefault(add.link.nodePair(), Answer.NO)
        .or(excludedIds.getOrDefault(new HiddenId(node, add.id), Answer.NO))
        .or(excludedIds.getOrDefault(new HiddenId(add.link.nodePair(), add.id), Answer.NO));
  }

  /** Whether an add may be sampled for a node. */
  Answer shows(int node, EdgeUpdate add) {
    return has(add)
        .and(add.inTraining)
        .and(add.hasWeight)
        .and(excludes(node, add).not())
        .and(isPairHeldOut(add).not());
  }

  Answer isPairHeldOut(EdgeUpdate add) {
    return add.isPairHeldOut(batch.tick());
  }

  /** False for the adds at the end of a sorted list, which are surely too late to be visible. */
  boolean isEarlyEnough(EdgeUpdate add) {
    long tick = add.arrival.earliestTick;
    return tick < batch.window() || (tick <= lastTick && add.time < timeLimit);
  }

  boolean mayHave(EdgeUpdate.Lifetime edge) {
    return whyAbsent(edge) == null;
  }

  /** Why an edge is surely not in the graph; null if it may be. */
  @Nullable String whyAbsent(EdgeUpdate.Lifetime edge) {
    if (edge.firstTick() > lastTick || edge.time() >= timeLimit) {
      return "is later than visibility allows";
    } else if (hasExpired(edge.expiry())) {
      return "has expired";
    } else if (edge.lastTime() < earliestTime) {
      return "is older than look-back allows";
    }
    return appliesRemoval(edge.removalTick(), edge.removalTime())
        ? "was deleted or replaced"
        : null;
  }

  boolean hasExpired(long expiry) {
    return expiry <= retentionStart;
  }

  /** Whether an add is in the graph, whatever its split. */
  Answer has(EdgeUpdate add) {
    if (!mayHave(add.lifetime())) {
      return Answer.NO;
    }
    Answer has =
        Answer.of(
            add.arrival.latestTick() <= lastTick
                && !appliesRemoval(add.maybeRemoved.tick(), add.maybeRemoved.time()),
            true);
    for (EdgeUpdate delete : add.lateDeletes) {
      if (delete.time < timeLimit && (delete.id == null || delete.id.equals(add.id))) {
        has = has.and(follows(delete.arrival, add.arrival).not());
      }
    }
    return has;
  }

  /** Whether a row came after another, and by the last tick. */
  private Answer follows(Arrival row, Arrival other) {
    return Answer.of(
        row.latestTick() <= lastTick && Moment.earliest(row).compareTo(Moment.latest(other)) > 0,
        row.earliestTick <= lastTick && Moment.latest(row).compareTo(Moment.earliest(other)) > 0);
  }

  private boolean appliesRemoval(long tick, long time) {
    return tick <= lastTick && (tick < horizon || time < timeLimit);
  }
}
