package io.batchmill.connectors.source;

import io.batchmill.input.Warning;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.window.LatePolicy;
import java.time.Instant;
import java.util.Optional;
import org.apache.flink.metrics.MetricGroup;

/**
 * Reports a partition whose highest time is in the future, which holds its windows open until then.
 * It never changes a row's window: this machine's clock would read otherwise in a replay.
 */
final class TimeAhead {
  /** Clocks differ a little, and a delay this short needs no word. */
  private static final long SLACK_MILLIS = 10_000;

  private TimeAhead() {}

  /** How far the partition is ahead; 0 if that does no harm. */
  private static long millis(Partition partition, TimeRules rules) {
    long now = System.currentTimeMillis();
    long highest = partition.clock.highestTime();
    return highest > now + rules.outOfOrder() + SLACK_MILLIS ? highest - now : 0;
  }

  static Optional<Warning> warning(Partition partition, TimeRules rules) {
    long ahead = millis(partition, rules);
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
                    partition.splitId(),
                    partition.highestTimeOffset < 0 ? "" : "@" + partition.highestTimeOffset,
                    Instant.ofEpochMilli(partition.clock.highestTime()),
                    ahead / 1000,
                    rules.late() == LatePolicy.REJECT
                        ? "are rejected"
                        : "wait for its window to close")));
  }

  static void addGauges(MetricGroup feed, Partition partition, TimeRules rules) {
    MetricGroup group =
        FeedMetrics.group(feed, "topic", partition.name)
            .addGroup("partition", String.valueOf(partition.number));
    group.gauge("ahead_ms", () -> millis(partition, rules));
    group.gauge(
        "ahead_offset", () -> millis(partition, rules) > 0 ? partition.highestTimeOffset : -1);
  }
}
