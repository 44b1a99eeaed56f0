package io.batchmill.benchmarks;

import static java.util.Objects.requireNonNull;

import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Starts Batchmill jobs of one feed from Kafka to Kafka, with the defaults: exactly once, RocksDB,
 * and checkpoints every 2 s.
 */
final class BenchmarkJobs {
  /** The start of the first input window, an hour ago. Each window lasts a second. */
  static final long START = System.currentTimeMillis() / 1000 * 1000 - 3_600_000;

  static final int WINDOWS = 100;
  static final String INPUT = "input";

  private BenchmarkJobs() {}

  static long time(long window) {
    return START + 1000 * window;
  }

  static LocalRun start(
      BrokerProcess broker,
      String output,
      Map<String, Object> input,
      Map<String, Object> keys,
      Map<String, Object> flink)
      throws Exception {
    return LocalRun.start(job(broker, output, input, keys, Map.of("flink", flink)));
  }

  static Job job(
      BrokerProcess broker,
      String output,
      Map<String, Object> input,
      Map<String, Object> keys,
      Map<String, Object> jobKeys) {
    Map<String, Object> feed =
        new HashMap<>(
            Map.of(
                "kind",
                "graph",
                "window",
                "1 s",
                "out-of-order",
                "0 s",
                "output",
                Map.of("topic", output)));
    feed.putAll(keys);
    Map<String, Object> topic = new HashMap<>(input);
    if (!input.containsKey("file")) {
      topic.putIfAbsent("topic", INPUT);
    }
    feed.put("input", topic);
    Map<String, Object> all = new HashMap<>(jobKeys);
    all.putIfAbsent("kafka", broker.kafka());
    all.put("feeds", Map.of("feed", feed));
    return Job.read("benchmark", new OptionReader(all), Path.of(""));
  }

  /** Runs a bounded job, and returns one of its counts. */
  static long count(String name, BrokerProcess broker, String format, Map<String, Object> keys)
      throws Exception {
    try (LocalRun run =
        start(
            broker,
            "output-" + System.nanoTime(),
            Map.of("format", format, "until", "end"),
            keys,
            Map.of())) {
      return (Long) requireNonNull(run.result().get().get("feed/" + name));
    }
  }

  /** Returns the options of the standard batch, with the edges from this time on as targets. */
  static Map<String, Object> sampling(long trainFrom) {
    Map<String, Object> keys = new HashMap<>(CoreGraphFeed.KEYS);
    keys.put("train-from", trainFrom);
    return keys;
  }

  /**
   * Creates the input, and sends it the first pairs of the standard graph as blocks, over 100
   * windows.
   */
  static void sendGraph(BrokerProcess broker, int pairs) {
    broker.create(INPUT);
    for (int window = 0; window < WINDOWS; window++) {
      broker.sendBlocks(
          INPUT, time(window), new Rmat(Rmat.STANDARD.scale(), pairs).window(window, WINDOWS));
    }
    broker.flush();
  }
}
