package io.batchmill.cli.audit;

import io.batchmill.graph.GraphSettings;
import org.jspecify.annotations.Nullable;

/**
 * The state of the graph that a subgraph is drawn from.
 *
 * @param lastTick the last tick whose updates count
 * @param before the pair's time under {@code before-target}, else {@link Arrival#NEVER}
 */
record View(long window, long lastTick, long before) {
  /** The longest that an edge may have been in the graph. */
  record Life(long firstTick, long time, long expiry, long removalTick, long removalTime) {
    /** A life that a view shows if it shows either. */
    Life union(Life other) {
      return new Life(
          Math.min(firstTick, other.firstTick),
          Math.min(time, other.time),
          Math.max(expiry, other.expiry),
          Math.max(removalTick, other.removalTick),
          Math.max(removalTime, other.removalTime));
    }
  }

  static View of(Seen batch, GraphSettings.Visibility visibility, long pairTime) {
    return switch (visibility) {
      case WINDOW -> atEnd(batch);
      case BEFORE_WINDOW -> new View(batch.window(), batch.window() - 1, Arrival.NEVER);
      case BEFORE_TARGET -> new View(batch.window(), batch.tick(), pairTime);
    };
  }

  /** The graph after all updates of a batch's tick. */
  static View atEnd(Seen batch) {
    return new View(batch.window(), batch.tick(), Arrival.NEVER);
  }

  /** Why an edge is surely not there; null if it may be. */
  @Nullable String hindrance(Life life) {
    if (life.firstTick() > lastTick || life.time() >= before) {
      return "is later than visibility allows";
    } else if (life.expiry() <= window) {
      return "has expired";
    }
    return removes(life.removalTick(), life.removalTime()) ? "was deleted or replaced" : null;
  }

  boolean surelyHas(EdgeHistory.Update add) {
    Arrival removal = add.mayBeRemovedBy;
    return add.arrival.latest <= lastTick
        && add.arrival.time < before
        && add.expiry > window
        && (removal == null || !removes(removal.earliest, removal.time));
  }

  private boolean removes(long tick, long time) {
    return tick <= lastTick && (tick < window || time < before);
  }
}
