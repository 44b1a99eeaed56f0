package io.batchmill.connectors.source;

import io.batchmill.feed.FeedOptions;
import io.batchmill.options.OptionReader;
import io.batchmill.window.LatePolicy;
import java.io.Serializable;
import java.time.Duration;

/** A feed's options on the times of records in topics. The durations are in milliseconds. */
record TimeOptions(long outOfOrder, long maxAhead, long idle, LatePolicy late)
    implements Serializable {
  static final long NEVER_IDLE = Long.MAX_VALUE;

  static TimeOptions read(OptionReader feed) {
    feed.describe("idle", "A duration, or `off`", "`10 s`");
    return new TimeOptions(
        FeedOptions.millis(feed, "out-of-order", Duration.ofSeconds(5), 0),
        FeedOptions.millis(feed, "max-ahead", Duration.ofMinutes(5), 0),
        feed.isKeyword("idle", "off")
            ? NEVER_IDLE
            : FeedOptions.millis(feed, "idle", Duration.ofSeconds(10), 1),
        feed.choice("late", LatePolicy.KEEP));
  }
}
