package io.batchmill.operators.feed;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.counts.SourceCount;
import io.batchmill.feed.Feed;
import io.batchmill.text.Mix;
import io.batchmill.text.TextFeed;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.flink.metrics.MetricGroup;

/** Shows what a text feed's {@code mix} did to each source, in the metrics and the summary. */
record MixMetrics(List<String> sources, ToLongFunction<String> counts) {
  static MixMetrics of(Feed feed, ToLongFunction<String> counts) {
    Mix mix = feed instanceof TextFeed text ? text.text().mix() : null;
    return new MixMetrics(mix == null ? List.of() : mix.sources(), counts);
  }

  void register(MetricGroup metrics) {
    for (String source : sources) {
      MetricGroup group = FeedMetrics.group(metrics, "source", source);
      group.gauge("mix_tokens", () -> counts.applyAsLong(SourceCount.TOKENS.of(source)));
      group.gauge("mix_passes", () -> SourceCount.passes(source, counts));
    }
  }

  void addTo(ObjectNode summary) {
    for (String source : sources) {
      ObjectNode node = summary.withObjectProperty("mix").putObject(source);
      for (SourceCount count : SourceCount.values()) {
        node.put(count.key(), counts.applyAsLong(count.of(source)));
      }
      node.put("passes", Math.round(SourceCount.passes(source, counts) * 1e6) / 1e6);
    }
  }
}
