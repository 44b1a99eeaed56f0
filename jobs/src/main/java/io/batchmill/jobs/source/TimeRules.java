package io.batchmill.jobs.source;

import io.batchmill.operators.feed.FeedKeys;
import io.batchmill.operators.settings.Section;
import io.batchmill.window.Late;
import java.io.Serializable;
import java.time.Duration;

/** A feed's rules on the times of records in topics, in milliseconds. */
record TimeRules(long outOfOrder, long maxAhead, long idle, Late late) implements Serializable {
  static final long NEVER_IDLE = Long.MAX_VALUE;

  static TimeRules read(Section feed) {
    feed.explain("idle", "A duration, or `off`", "`10 s`");
    return new TimeRules(
        FeedKeys.millis(feed, "out-of-order", Duration.ofSeconds(5), 0),
        FeedKeys.millis(feed, "max-ahead", Duration.ofMinutes(5), 0),
        feed.is("idle", "off")
            ? NEVER_IDLE
            : FeedKeys.millis(feed, "idle", Duration.ofSeconds(10), 1),
        feed.choice("late", Late.KEEP));
  }
}
