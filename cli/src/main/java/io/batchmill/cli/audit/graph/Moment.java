package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import java.util.Comparator;

/** A place in the order in which the graph applies updates. */
record Moment(long tick, long time, long position) implements Comparable<Moment> {
  static final Moment NEVER = new Moment(Arrival.NEVER, Arrival.NEVER, Arrival.NEVER);

  private static final Comparator<Moment> ORDER =
      Comparator.comparingLong(Moment::tick)
          .thenComparingLong(Moment::time)
          .thenComparingLong(Moment::position);

  static Moment earliest(Arrival arrival) {
    return new Moment(arrival.earliestTick, arrival.time, arrival.position);
  }

  static Moment latest(Arrival arrival) {
    return new Moment(arrival.latestTick(), arrival.time, arrival.position);
  }

  Moment min(Moment other) {
    return compareTo(other) <= 0 ? this : other;
  }

  @Override
  public int compareTo(Moment other) {
    return ORDER.compare(this, other);
  }
}
