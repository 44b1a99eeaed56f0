package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One add or delete of the input. {@link EdgeHistory#finish} works out how long an add lives. */
final class EdgeUpdate {
  final Link link;
  final Arrival arrival;

  /** That of its arrival, except that a separate target is a link at its {@code as-of}. */
  final long time;

  final boolean isAdd;

  /** Null for a delete of all the link's edges. */
  final @Nullable Long id;

  /** It has expired in the windows that start at this time or later. */
  final long expiry;

  /** The start of the first of those. */
  private final long tickOfExpiry;

  /** Whether its weight lets it be sampled. */
  Answer hasWeight;

  /** Whether it is in the training split. If that goes by a pair that no batch has, it may be. */
  Answer inTraining = Answer.YES;

  /** The digest of its features. */
  long features;

  /** Null unless rows hold out its pair of nodes by naming their split. */
  @Nullable PairHold pairHold;

  /**
   * The deletes of its link that came late, and so may date its end before that of an earlier one.
   */
  List<EdgeUpdate> lateDeletes = List.of();

  // If idleness leaves the order of updates open, an edge may be gone before it surely is.
  Moment maybeRemoved = Moment.NEVER;
  Moment surelyRemoved = Moment.NEVER;

  /** The highest {@link #livesUntil} of its link's adds up to this one. It cuts searches short. */
  long linkLivesUntil;

  EdgeUpdate(
      Link link,
      Arrival arrival,
      long time,
      boolean isAdd,
      @Nullable Long id,
      long expiry,
      long tickOfExpiry,
      boolean hasWeight) {
    this.link = link;
    this.arrival = arrival;
    this.time = time;
    this.isAdd = isAdd;
    this.id = id;
    this.expiry = expiry;
    this.tickOfExpiry = tickOfExpiry;
    this.hasWeight = hasWeight ? Answer.YES : Answer.NO;
  }

  /** The first tick at which the edge may be gone. */
  long livesUntil() {
    return Math.min(tickOfExpiry, maybeRemoved.tick());
  }

  Lifetime lifetime() {
    return new Lifetime(
        arrival.earliestTick, time, time, expiry, surelyRemoved.tick(), surelyRemoved.time());
  }

  /** Whether a row has held out its pair by a tick. */
  Answer isPairHeldOut(long tick) {
    return pairHold == null
        ? Answer.NO
        : Answer.of(pairHold.surelyFrom() <= tick, pairHold.first().earliestTick <= tick);
  }

  /** The first row that may hold out a pair, and the tick by which some row surely has. */
  record PairHold(Arrival first, long surelyFrom) {
    static PairHold of(List<Arrival> rows) {
      return new PairHold(
          Collections.min(rows, Comparator.comparing(Moment::earliest)),
          rows.stream().mapToLong(Arrival::latestTick).min().orElseThrow());
    }
  }

  /** The longest that some edges can have been in the graph, and the range of their times. */
  record Lifetime(
      long firstTick, long time, long lastTime, long expiry, long removalTick, long removalTime) {
    /** A lifetime that covers both. */
    Lifetime union(Lifetime other) {
      return new Lifetime(
          Math.min(firstTick, other.firstTick),
          Math.min(time, other.time),
          Math.max(lastTime, other.lastTime),
          Math.max(expiry, other.expiry),
          Math.max(removalTick, other.removalTick),
          Math.max(removalTime, other.removalTime));
    }
  }
}
