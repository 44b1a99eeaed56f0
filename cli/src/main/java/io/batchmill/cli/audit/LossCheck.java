package io.batchmill.cli.audit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/** Checks that an item is in no batch only where the settings explain it. */
final class LossCheck {
  private record Group(long window, int group) {}

  private final Allowance allowance;
  private final List<Stock.Copy> byDeadline;
  private final long mostLeftOver;
  private final LongUnaryOperator countedByClip;
  private final Function<Arrival, Fault> lost;
  private final Map<Group, Long> leftOver = new HashMap<>();
  private int next;
  private long unverified;

  /**
   * Starts at the first window.
   *
   * @param mostLeftOver of one group, in all splits together
   * @param countedByClip for a window, the most items that are known to have passed its clip
   */
  LossCheck(
      Allowance allowance,
      List<Stock.Copy> byDeadline,
      long mostLeftOver,
      LongUnaryOperator countedByClip,
      Function<Arrival, Fault> lost) {
    this.allowance = allowance;
    this.byDeadline = byDeadline;
    this.mostLeftOver = mostLeftOver;
    this.countedByClip = countedByClip;
    this.lost = lost;
  }

  /** Checks the items of the windows before this one. Carried ones wait for {@link #finish}. */
  void reach(long window) {
    if (!allowance.carries()) {
      settle(window, allowance.drops() ? mostLeftOver : 0);
    }
  }

  void finish(long window, boolean ended) {
    settle(window, allowance.drops() || (allowance.carries() && !ended) ? mostLeftOver : 0);
  }

  private void settle(long window, long spare) {
    for (; next < byDeadline.size() && byDeadline.get(next).arrival.latest < window; next++) {
      Stock.Copy copy = byDeadline.get(next);
      if (copy.taken) {
        continue;
      }
      Arrival arrival = copy.arrival;
      if (allowance.undersamples()
          || (allowance.clips() && allowance.carries())
          || (!arrival.isCertain() && (allowance.clips() || allowance.drops()))) {
        unverified++;
      } else if (!(allowance.clips()
              && countedByClip.applyAsLong(arrival.earliest) + spare >= allowance.clip())
          && leftOver.merge(
                  new Group(allowance.carries() ? 0 : arrival.earliest, copy.group), 1L, Long::sum)
              > spare) {
        throw lost.apply(arrival);
      }
    }
  }

  /** The items in no batch. */
  long absent() {
    return byDeadline.stream().filter(copy -> !copy.taken).count();
  }

  /** Those of them that the settings may explain, in a number that the audit cannot work out. */
  long unverified() {
    return unverified;
  }

  /** Those of them that lie beyond what the output is known to cover. */
  long beyond() {
    return byDeadline.stream().skip(next).filter(copy -> !copy.taken).count();
  }
}
