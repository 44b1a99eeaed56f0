package io.batchmill.connectors.source;

import java.io.Serializable;

/**
 * What the enumerator must know of a split to close ticks.
 *
 * @param wakeUps the count in the reader's latest {@link ControlEvent}
 * @param firstOpenTick no later row of the split gets an earlier tick
 * @param highestTick the highest tick of its rows so far, if they make batches; no others are worth
 *     closing a window early for
 * @param minTick the highest minimum tick that the enumerator has given it
 * @param anyUsable whether any row was accepted or skipped, rather than rejected
 * @param firstRejection the place of and reason for the first rejected row; empty if there is none
 */
record SplitStatus(
    Activity activity,
    int wakeUps,
    long firstOpenTick,
    long highestTick,
    long minTick,
    boolean anyUsable,
    String firstRejection)
    implements Serializable {
  /** Only an active split holds windows open. */
  enum Activity {
    ACTIVE,
    IDLE,
    FINISHED
  }
}
