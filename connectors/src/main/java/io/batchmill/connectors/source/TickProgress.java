package io.batchmill.connectors.source;

import java.util.Collection;

/** Works out from the statuses of all splits which ticks are closed. */
final class TickProgress {
  private TickProgress() {}

  /**
   * The highest minimum tick that any split has been given, which a restored enumerator must not go
   * below.
   */
  static long givenMinTick(Collection<SplitStatus> statuses) {
    return statuses.stream().mapToLong(SplitStatus::minTick).max().orElse(Long.MIN_VALUE);
  }

  static boolean allIdle(Collection<SplitStatus> statuses) {
    return statuses.stream().noneMatch(status -> status.activity() == SplitStatus.Activity.ACTIVE);
  }

  /**
   * The first tick that is still open. An idle split holds no tick open, unless it reported being
   * idle before the latest wake-up.
   */
  static long minTick(Collection<SplitStatus> statuses, int wakeUps, boolean bounded) {
    if (bounded
        && !statuses.isEmpty()
        && statuses.stream()
            .allMatch(status -> status.activity() == SplitStatus.Activity.FINISHED)) {
      return ControlEvent.ALL_CLOSED;
    }
    long newest =
        statuses.stream().mapToLong(SplitStatus::highestTick).max().orElse(Long.MIN_VALUE);
    // When all splits are idle, every tick with rows closes. Later rows of the newest window go
    // into its next pane.
    long whenIdle = newest == Long.MIN_VALUE ? newest : newest + 1;
    long open =
        statuses.stream()
            .filter(
                status ->
                    status.activity() == SplitStatus.Activity.ACTIVE
                        || (status.activity() == SplitStatus.Activity.IDLE
                            && status.wakeUps() != wakeUps))
            .mapToLong(SplitStatus::firstOpenTick)
            .min()
            .orElse(whenIdle);
    return Math.max(open, givenMinTick(statuses));
  }
}
