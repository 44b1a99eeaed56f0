package io.batchmill.connectors.source;

import java.util.Collection;

/** Works out from the reports on all partitions which ticks are closed. */
final class Progress {
  private Progress() {}

  /** The highest floor that any partition has been given. */
  static long givenFloor(Collection<Report.Status> partitions) {
    return partitions.stream().mapToLong(Report.Status::floor).max().orElse(Long.MIN_VALUE);
  }

  static boolean allIdle(Collection<Report.Status> partitions) {
    return partitions.stream().allMatch(status -> status.activity() == Report.Activity.IDLE);
  }

  /** The first tick that is still open. */
  static long floor(Collection<Report.Status> partitions, int wakings) {
    if (!partitions.isEmpty()
        && partitions.stream().allMatch(status -> status.activity() == Report.Activity.ENDED)) {
      return Directive.ALL_CLOSED;
    }
    long newest =
        partitions.stream().mapToLong(Report.Status::highestTick).max().orElse(Long.MIN_VALUE);
    // When all are idle, what there is goes out, and the newest window goes on in its next pane.
    long whenIdle = newest == Long.MIN_VALUE ? newest : newest + 1;
    long open =
        partitions.stream()
            .filter(
                status ->
                    status.activity() == Report.Activity.ACTIVE
                        || (status.activity() == Report.Activity.IDLE
                            && status.wakings() != wakings))
            .mapToLong(Report.Status::firstOpenTick)
            .min()
            .orElse(whenIdle);
    return Math.max(open, givenFloor(partitions));
  }
}
