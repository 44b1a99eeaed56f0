package io.batchmill.operators.feed;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.MetricGroup;

/**
 * Adds up the samples of each class in each split, for the metrics and the summary of a {@link
 * CountsOperator}.
 */
final class ClassCountMetrics {
  private final MetricGroup metrics;
  private final SortedMap<String, Split> splits = new TreeMap<>();

  /** The counts are atomic, because metric reporters read them from their own threads. */
  private record Split(AtomicLong total, SortedMap<String, AtomicLong> classes) {
    double ratio(AtomicLong count) {
      return (double) count.get() / Math.max(1, total.get());
    }
  }

  ClassCountMetrics(MetricGroup metrics) {
    this.metrics = metrics;
  }

  void add(ClassCount key, long samples) {
    Split split =
        splits.computeIfAbsent(key.split(), unused -> new Split(new AtomicLong(), new TreeMap<>()));
    split.total().addAndGet(samples);
    split.classes().computeIfAbsent(key.label(), unused -> register(key, split)).addAndGet(samples);
  }

  private AtomicLong register(ClassCount key, Split split) {
    AtomicLong count = new AtomicLong();
    MetricGroup ofSplit = FeedMetrics.group(metrics, "split", key.split());
    MetricGroup group =
        key.label().equals(ClassCount.OTHERS)
            ? ofSplit.addGroup("class", "(others)")
            : FeedMetrics.group(ofSplit, "class", key.label());
    group.gauge("class_count", count::get);
    group.gauge("class_ratio", () -> split.ratio(count));
    return count;
  }

  void addTo(Counts counts) {
    splits.forEach(
        (name, split) ->
            split
                .classes()
                .forEach(
                    (label, count) -> counts.add(new ClassCount(name, label).name(), count.get())));
  }

  void addTo(ObjectNode summary) {
    splits.forEach(
        (name, split) -> {
          ObjectNode counts = summary.withObjectProperty("class_counts").putObject(name);
          ObjectNode ratios = summary.withObjectProperty("class_ratios").putObject(name);
          split
              .classes()
              .forEach(
                  (label, count) -> {
                    counts.put(label, count.get());
                    ratios.put(label, Math.round(split.ratio(count) * 1e6) / 1e6);
                  });
        });
  }
}
