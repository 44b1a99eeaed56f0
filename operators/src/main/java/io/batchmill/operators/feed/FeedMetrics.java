package io.batchmill.operators.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.feed.FeedSettings;
import java.net.URLEncoder;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.operators.StreamOperator;

/** Creates the metric groups by which a reporter labels an operator's metrics with their feed. */
public final class FeedMetrics {
  private FeedMetrics() {}

  public static MetricGroup of(StreamOperator<?> operator, FeedSettings feed) {
    return group(operator.getMetricGroup(), "feed", feed.name());
  }

  /**
   * Adds a group with its value URL-encoded, because dots, colons, commas and angle brackets each
   * mean something to some reporter.
   */
  public static MetricGroup group(MetricGroup parent, String key, String text) {
    return parent.addGroup(
        key,
        URLEncoder.encode(text, UTF_8).replace("+", "%20").replace(".", "%2E").replace("*", "%2A"));
  }
}
