package io.batchmill.operators.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class ClassCountMetricsTest {
  private final Map<String, Gauge<?>> gauges = new HashMap<>();

  private final class Group extends UnregisteredMetricsGroup {
    private final String path;

    Group(String path) {
      this.path = path;
    }

    @Override
    public MetricGroup addGroup(String key, String value) {
      return new Group(path + key + "." + value + ".");
    }

    @Override
    public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
      gauges.put(path + name, gauge);
      return gauge;
    }
  }

  @Test
  void labelsStayOneDistinctPartOfAMetricName() {
    ClassCountMetrics metrics = new ClassCountMetrics(new Group(""));
    metrics.add(new ClassCount("train", "a.b <host>"), 1);
    metrics.add(new ClassCount("train", "(others)"), 2);
    metrics.add(new ClassCount("train", ClassCount.OTHERS), 5);
    metrics.add(new ClassCount("val", "é\0"), 4);
    assertThat(gauges).hasSize(8);
    assertThat(gauges.get("split.train.class.a%2Eb%20%3Chost%3E.class_ratio").getValue())
        .isEqualTo(0.125);
    assertThat(gauges.get("split.train.class.(others).class_count").getValue()).isEqualTo(5L);

    Counts saved = new Counts();
    metrics.addTo(saved);
    assertThat(saved.byName().keySet())
        .map(ClassCount::parse)
        .hasSize(4)
        .contains(new ClassCount("val", "é\0"));
  }
}
