package io.batchmill.jobs.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.metrics.prometheus.LoopbackReporter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scrapes a running job as Prometheus does. */
@Tag("integration")
class MonitoringTest {
  private static final String PREFIX = "flink_taskmanager_job_task_operator_feed_";
  private static final String JOB =
      """
      flink:
        parallelism.default: 2
        metrics.reporter.prometheus.factory.class: %s
      feeds:
        edges:
          {kind: graph, input: {topic: %s}, output: {topic: %<s-out}, idle: 500 ms, window: 1 h,
           fanouts: [-1], negatives: 1}
        lines:
          {kind: text, input: {topic: %s, format: text}, output: {topic: %<s-out}, idle: 500 ms,
           window: 1 h, buckets: [8], vocabulary: {max-size: 3}}
        samples:
          {kind: labelled, input: {topic: %s}, output: {topic: %<s-out}, idle: 500 ms, window: 1 h}
        early: {kind: text, input: {topic: %s, format: text}, output: {dir: early}}
      """;

  @Test
  void theMetricsAreRightAndTheDashboardAndAlertsNameNoOthers(@TempDir Path folder)
      throws Exception {
    long sent = System.currentTimeMillis() - 60_000;
    String edges =
        topic(
            sent,
            "{\"src\":1,\"dst\":2}",
            "{\"src\":1,\"dst\":3}",
            "{\"src\":2,\"dst\":3}",
            "junk");
    String early = topic(sent, "right");
    TestJob.send(
        List.of(
            TestJob.record(early, 0, sent + 3_000_000, "ahead"),
            TestJob.record(early, 0, sent, "right")));
    String job =
        JOB.formatted(
            LoopbackReporter.Factory.class.getName(),
            edges,
            topic(sent, "a b a", "c d a"),
            topic(sent, "{\"label\":\"x\"}", "{\"label\":\"y\"}"),
            early);
    Map<String, Double> expected =
        new TreeMap<>(
            Map.of(
                "read edges",
                4.0,
                "rejected edges",
                1.0,
                "batches edges",
                1.0,
                "excluded_edges edges",
                3.0,
                "missing_negatives edges",
                2.0,
                "stage_edges edges hop_1",
                3.0,
                "stage_nodes edges hop_1",
                2.0,
                "space_dictionary_entries lines token",
                3.0,
                "unknown_ratio lines",
                1 / 6.0,
                "padding_ratio lines",
                10 / 16.0));
    expected.put("split_class_class_ratio samples x", 0.5);
    expected.put("topic_partition_ahead_offset " + early.replace('-', '_'), 1.0);
    expected.put("topic_partition_ahead_offset edges", -1.0);
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), edges + "-out")) {
      expected.put(
          "batch_bytes edges", (double) reader.next(Duration.ofMinutes(2)).orElseThrow().length);
      Map<String, Double> seen = new TreeMap<>();
      String page = "";
      for (int tries = 0;
          tries < 600 && !(seen.equals(expected) && sum(page, "freshness_ms edges") > 0);
          tries++) {
        Thread.sleep(200);
        page = scrape();
        for (String metric : expected.keySet()) {
          seen.put(metric, sum(page, metric));
        }
      }
      assertThat(seen).isEqualTo(expected);
      assertThat(sum(page, "freshness_ms edges"))
          .isBetween(60_000.0, (double) System.currentTimeMillis() - sent);
      assertThat(sum(page, "topic_partition_ahead_ms early")).isPositive();
      assertThat(sum(page, "topic_partition_ahead_ms edges")).isZero();
      assertThat(sum(page, "backend_kernel_calls lines cpu")).isPositive();
      assertThat(sum(page, "backend_kernel_nanos lines cpu")).isPositive();
      assertThat(sum(page, "backend_kernel_calls lines tornado")).isZero();
      assertThat(sum(page, "stage_state_bytes edges hop_1")).isPositive();
      for (String file : List.of("dashboard.json", "alerts.yml")) {
        assertThat(names(Files.readString(Path.of("..", "monitoring", file))))
            .isNotEmpty()
            .isSubsetOf(names(page));
      }
      assertThat(run.result()).isNotDone();
    }
  }

  private static String topic(long time, String... values) throws Exception {
    String topic = TestBroker.newTopic("watched", 1);
    TestJob.send(
        Arrays.stream(values).map(value -> TestJob.record(topic, 0, time, value)).toList());
    return topic;
  }

  private static String scrape() throws IOException {
    try (InputStream in =
        URI.create("http://127.0.0.1:" + LoopbackReporter.port + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Takes a metric's name, then values that its labels must have. */
  private static double sum(String page, String metric) {
    List<String> words = List.of(metric.split(" "));
    return page.lines()
        .filter(line -> line.startsWith(PREFIX + words.get(0) + "{"))
        .filter(line -> words.stream().skip(1).allMatch(value -> line.contains('"' + value + '"')))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  private static Set<String> names(String text) {
    return Pattern.compile("flink_\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }
}
