package io.batchmill.cli;

import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.jobs.job.ConfiguredFeed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Formats one line that says how far a job has come, summed over its feeds. */
final class ProgressLine {
  private static final Duration RATE_SPAN = Duration.ofSeconds(10);

  private record Sample(Duration time, long records, long batches) {}

  private final List<ConfiguredFeed> feeds;
  private final long fileBytes;
  private final Deque<Sample> recent = new ArrayDeque<>();

  ProgressLine(List<ConfiguredFeed> feeds) {
    this.feeds = feeds;
    boolean onlyFiles = feeds.stream().allMatch(feed -> feed.inputs().topics().isEmpty());
    this.fileBytes =
        onlyFiles ? feeds.stream().mapToLong(feed -> feed.inputs().fileBytes()).sum() : 0;
  }

  /** Takes the job's counts at some time after its start. */
  String next(Duration time, Map<String, Object> counts) {
    Sample now = new Sample(time, sum(counts, Counts.READ), sum(counts, Counts.BATCHES));
    // The counts jump when the job has restored its state.
    if (counts.isEmpty() || (!recent.isEmpty() && now.records < recent.getLast().records)) {
      recent.clear();
    }
    if (!counts.isEmpty()) {
      recent.add(now);
      while (time.minus(recent.getFirst().time).compareTo(RATE_SPAN) > 0) {
        recent.removeFirst();
      }
    }
    Sample then = recent.isEmpty() ? now : recent.getFirst();
    double seconds = Math.max(1, time.minus(then.time).toMillis()) / 1000.0;
    return String.format(
        Locale.ROOT,
        "%d:%02d %s%,d records (%s/s), %,d batches (%s/s)",
        time.toMinutes(),
        time.toSecondsPart(),
        percentDone(counts),
        now.records,
        rate((now.records - then.records) / seconds),
        now.batches,
        rate((now.batches - then.batches) / seconds));
  }

  private static String rate(double perSecond) {
    return String.format(
        Locale.ROOT, perSecond > 0 && perSecond < 10 ? "%.1f" : "%,.0f", Math.max(0, perSecond));
  }

  /** Only files have a known size. They are read to their end before the first batch is made. */
  private String percentDone(Map<String, Object> counts) {
    if (fileBytes == 0) {
      return "";
    }
    long bytes = sum(counts, Counts.FILE_BYTES);
    long batched = sum(counts, Counts.BATCHED) + sum(counts, Counts.DROPPED);
    long expected = 0;
    boolean reading = false;
    for (ConfiguredFeed feed : feeds) {
      long rows =
          feed.feed() instanceof GraphFeed graph && graph.graph().targets().areSeparate()
              ? count(counts, feed.name(), GraphFeed.TARGET_ROWS)
              : count(counts, feed.name(), Counts.ACCEPTED)
                  - count(counts, feed.name(), GraphFeed.FEATURE_ROWS);
      expected += rows * feed.feed().settings().epochs();
      reading |=
          count(counts, feed.name(), Counts.BATCHES) + count(counts, feed.name(), Counts.ENDED)
              == 0;
    }
    return reading && bytes < fileBytes
        ? "reading " + percent(bytes, fileBytes)
        : "batching " + percent(batched, expected);
  }

  /** Stays below 100, since deletes, packing and balancing make the expected rows an estimate. */
  private static String percent(long part, long whole) {
    return Math.min(99, 100 * part / Math.max(1, whole)) + "%: ";
  }

  private long sum(Map<String, Object> counts, String name) {
    return feeds.stream().mapToLong(feed -> count(counts, feed.name(), name)).sum();
  }

  static long count(Map<String, Object> counts, String feed, String name) {
    return (Long) counts.getOrDefault(feed + "/" + name, 0L);
  }
}
