package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import org.jspecify.annotations.Nullable;

/** One add or delete of the input. {@link EdgeHistory#finish} works out how long an add lives. */
final class EdgeUpdate {
  final Link link;
  final Arrival arrival;
  final boolean isAdd;

  /** Null for a delete of all the link's edges. */
  final @Nullable Long id;

  /** The start of the first window that is past its retention. */
  final long expiry;

  /** Whether its weight lets it be sampled. */
  Answer hasWeight;

  /** Whether it is in the training split. If that goes by a pair that no batch has, it may be. */
  Answer inTraining = Answer.YES;

  // If idleness leaves the order of updates open, an edge may be gone before it surely is.
  Moment maybeRemoved = Moment.NEVER;
  Moment surelyRemoved = Moment.NEVER;

  /** The highest {@link #livesUntil} of its link's adds up to this one. It cuts searches short. */
  long linkLivesUntil;

  EdgeUpdate(
      Link link,
      Arrival arrival,
      boolean isAdd,
      @Nullable Long id,
      long expiry,
      boolean hasWeight) {
    this.link = link;
    this.arrival = arrival;
    this.isAdd = isAdd;
    this.id = id;
    this.expiry = expiry;
    this.hasWeight = hasWeight ? Answer.YES : Answer.NO;
  }

  /** The first tick at which the edge may be gone. */
  long livesUntil() {
    return Math.min(expiry, maybeRemoved.tick());
  }

  Lifetime lifetime() {
    return new Lifetime(
        arrival.earliestTick, arrival.time, expiry, surelyRemoved.tick(), surelyRemoved.time());
  }

  /** The longest that an edge can have been in the graph. */
  record Lifetime(long firstTick, long time, long expiry, long removalTick, long removalTime) {
    /** A lifetime that covers both. */
    Lifetime union(Lifetime other) {
      return new Lifetime(
          Math.min(firstTick, other.firstTick),
          Math.min(time, other.time),
          Math.max(expiry, other.expiry),
          Math.max(removalTick, other.removalTick),
          Math.max(removalTime, other.removalTime));
    }
  }
}
