package io.batchmill.connectors.source;

import io.batchmill.input.Warning;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.window.LatePolicy;
import java.time.Instant;
import java.util.Optional;
import org.apache.flink.metrics.MetricGroup;

/**
 * Warns of a partition whose highest time is in the future, because it holds its windows open until
 * then. It never changes a row's window, as the result would depend on this machine's clock and
 * differ in a replay.
 */
final class FutureTimeCheck {
  /** Clocks differ a little, so a lead this short is not worth a warning. */
  private static final long SLACK_MILLIS = 10_000;

  private FutureTimeCheck() {}

  /** How far the partition is ahead; 0 if that does no harm. */
  private static long millisAhead(InputSplit split, TimeOptions timeOptions) {
    long now = System.currentTimeMillis();
    long highest = split.ticks.highestTime();
    return highest > now + timeOptions.outOfOrder() + SLACK_MILLIS ? highest - now : 0;
  }

  static Optional<Warning> warning(InputSplit split, TimeOptions timeOptions) {
    long ahead = millisAhead(split, timeOptions);
    if (ahead == 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Warning(
            "time-ahead",
            ("the record at %s%s has the time %s, %d s ahead of this machine's clock. Until then,"
                    + " the records that follow it with a right time are late, and %s. Set the"
                    + " producer's clock right, and keep such records out with the topic's"
                    + " message.timestamp.after.max.ms, or with max-ahead for a 'time' field")
                .formatted(
                    split.name + "/" + split.partition,
                    split.highestTimeOffset < 0 ? "" : "@" + split.highestTimeOffset,
                    Instant.ofEpochMilli(split.ticks.highestTime()),
                    ahead / 1000,
                    timeOptions.late() == LatePolicy.REJECT
                        ? "are rejected"
                        : "wait for its window to close")));
  }

  static void addGauges(MetricGroup feed, InputSplit split, TimeOptions timeOptions) {
    MetricGroup group =
        FeedMetrics.group(feed, "topic", split.name)
            .addGroup("partition", String.valueOf(split.partition));
    group.gauge("ahead_ms", () -> millisAhead(split, timeOptions));
    group.gauge(
        "ahead_offset", () -> millisAhead(split, timeOptions) > 0 ? split.highestTimeOffset : -1);
  }
}
