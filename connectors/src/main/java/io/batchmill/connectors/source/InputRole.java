package io.batchmill.connectors.source;

import io.batchmill.feed.Backfill;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import java.io.Serializable;

/**
 * What one connector reads of an input. It is all of it, unless the input has a backfill, which
 * divides its times and its ranks between two connectors.
 *
 * @param number its place in the source's state, where the backfills follow all the inputs
 * @param firstRank the lowest of its splits' ranks
 * @param from the rows before this time are skipped
 * @param until so are those from this time on
 */
record InputRole(
    InputDefinition definition, int number, int firstRank, int rankCount, long from, long until)
    implements Serializable {

  static InputRole whole(Feed feed, InputDefinition input) {
    int ranks = input.rankCount(feed.inputs().size());
    return new InputRole(input, input.index(), 0, ranks, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  /** History has the lower ranks, so that it comes first in a window that both share. */
  InputRole history(Backfill backfill, int ownNumber) {
    return new InputRole(
        definition.ofBackfill(backfill), ownNumber, 0, half(), Long.MIN_VALUE, backfill.until());
  }

  InputRole live(Backfill backfill) {
    return new InputRole(
        definition, number, half(), rankCount - half(), backfill.until(), Long.MAX_VALUE);
  }

  private int half() {
    return rankCount / 2;
  }

  boolean isBackfill() {
    return until != Long.MAX_VALUE;
  }

  boolean followsBackfill() {
    return from != Long.MIN_VALUE;
  }

  boolean covers(long time) {
    return time >= from && time < until;
  }
}
