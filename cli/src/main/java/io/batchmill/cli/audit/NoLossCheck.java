package io.batchmill.cli.audit;

import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.model.Item;
import io.batchmill.cli.audit.model.TextModel;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.Findings;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * Checks that every item is in a batch, unless {@code remainder}, {@code clip} or {@code balance}
 * explain why not.
 */
final class NoLossCheck {
  private record Group(long window, int group) {}

  private final FeedModel model;
  private final List<Item> items;
  private final long finishedBefore;
  private final LongUnaryOperator keptByClip;
  private final boolean clips;
  private final Map<Group, Long> remainders = new HashMap<>();
  private int nextItem;

  // The items in no batch that the settings explain, and those that they only may explain.
  private long explained;
  private long unverified;

  /**
   * Starts at the first window.
   *
   * @param finishedBefore the first window that may still lack batches
   * @param keptByClip for a window, the most items that are known to have counted towards its clip
   */
  NoLossCheck(FeedModel model, long finishedBefore, LongUnaryOperator keptByClip) {
    this.model = model;
    this.items = model.itemsByLatestTick();
    this.finishedBefore = finishedBefore;
    this.keptByClip = keptByClip;
    this.clips = model.clip() < Integer.MAX_VALUE;
  }

  /** Checks the windows before this one, unless their items may be carried into later batches. */
  void checkBefore(long window) {
    if (!model.carriesRemainder()) {
      check(Math.min(window, finishedBefore), model.dropsRemainder());
    }
  }

  void checkRest(boolean ended) {
    check(finishedBefore, model.dropsRemainder() || (model.carriesRemainder() && !ended));
  }

  private void check(long before, boolean allowsRemainder) {
    long maxRemainder =
        allowsRemainder ? model.maxRemainder() * model.settings.splits().names().size() : 0;
    for (;
        nextItem < items.size() && items.get(nextItem).arrival.latestTick() < before;
        nextItem++) {
      if (!items.get(nextItem).isBatched()) {
        explainAbsence(items.get(nextItem), maxRemainder);
      }
    }
  }

  private void explainAbsence(Item item, long maxRemainder) {
    long window = item.arrival.earliestTick;
    Group group = new Group(model.carriesRemainder() ? 0 : window, item.group);
    if ((model.thinsItems() && !item.isHeldOut)
        || (clips && model.carriesRemainder())
        || (!item.arrival.isCertain() && (clips || model.dropsRemainder()))) {
      unverified++;
    } else if ((clips && keptByClip.applyAsLong(window) + maxRemainder >= model.clip())
        || remainders.merge(group, 1L, Long::sum) <= maxRemainder) {
      explained++;
    } else {
      boolean someMayLack = clips || model.dropsRemainder() || model.carriesRemainder();
      throw new Fault(
          model.settings.windows().isGlobal()
              ? "all batches"
              : "window from " + Instant.ofEpochMilli(window),
          "the %s at %s is in no batch%s",
          model.noun,
          item.arrival.place(),
          someMayLack ? ", and more are missing than the settings explain" : "");
    }
  }

  /** How many items are in no batch. */
  long unbatched() {
    return items.stream().filter(item -> !item.isBatched()).count();
  }

  /** How many of those the settings are known to explain. */
  long explained() {
    return explained;
  }

  private long notYetDue() {
    return items.stream().skip(nextItem).filter(item -> !item.isBatched()).count();
  }

  void report(boolean ended, Findings findings) {
    if (unverified > 0) {
      findings.notChecked(
          "that %s or remainder had to leave out %,d %ss",
          model instanceof TextModel ? "mix" : "balance, clip", unverified, model.noun);
    }
    if (notYetDue() > 0) {
      findings.notChecked(
          "%,d of the %ss, in no batch and %s",
          notYetDue(),
          model.noun,
          ended
              ? "at the ends of their partitions: they may have come after the job's start"
              : "beyond the windows that the output has finished");
    }
  }
}
