package io.batchmill.cli.audit;

import java.util.Comparator;

/**
 * When an accepted record entered its feed. The input gives the earliest tick. Idleness may have
 * moved the record on, or the job may not have read it, so only the output can give the latest.
 */
final class Arrival {
  static final long NEVER = Long.MAX_VALUE;
  static final Comparator<Arrival> IN_TICK =
      Comparator.comparingLong((Arrival arrival) -> arrival.time)
          .thenComparingLong(arrival -> arrival.position);
  static final Comparator<Arrival> BY_EARLIEST =
      Comparator.comparingLong((Arrival arrival) -> arrival.earliest).thenComparing(IN_TICK);
  static final Comparator<Arrival> BY_LATEST =
      Comparator.comparingLong((Arrival arrival) -> arrival.latest).thenComparing(IN_TICK);

  /** Its offset or line. */
  final long number;

  final long position;
  final long time;
  final long earliest;
  long latest = NEVER;

  Arrival(long number, long position, long time, long earliest) {
    this.number = number;
    this.position = position;
    this.time = time;
    this.earliest = earliest;
  }

  boolean isCertain() {
    return earliest == latest;
  }
}
