package io.batchmill.cli.audit;

import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.labelled.Balance;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.labelled.LabelledSettings;

/**
 * How far a feed's settings let its batches differ from "each item once per epoch".
 *
 * @param clip the most items in a window
 * @param splitMemory the milliseconds for which a tie binds
 */
record Allowance(
    boolean drops,
    boolean carries,
    long clip,
    boolean oversamples,
    boolean undersamples,
    long splitMemory) {
  private static final long UNLIMITED = Long.MAX_VALUE;

  static Allowance of(Feed feed) {
    boolean drops = feed.settings().remainder() == FeedSettings.Remainder.DROP;
    boolean carries = feed.settings().remainder() == FeedSettings.Remainder.CARRY;
    if (feed instanceof LabelledFeed samples) {
      LabelledSettings labelled = samples.labelled();
      return new Allowance(
          drops,
          carries,
          labelled.clip(),
          labelled.balance() == Balance.OVERSAMPLE,
          labelled.balance() == Balance.UNDERSAMPLE,
          labelled.splitMemory());
    }
    return new Allowance(drops, carries, UNLIMITED, false, false, UNLIMITED);
  }

  boolean clips() {
    return clip < Integer.MAX_VALUE;
  }

  /** Whether a tie still binds. A carried item's batch does not tell when it was split. */
  boolean remembers(long sinceEndOfWindow) {
    return splitMemory == UNLIMITED || (!carries && sinceEndOfWindow < splitMemory);
  }
}
