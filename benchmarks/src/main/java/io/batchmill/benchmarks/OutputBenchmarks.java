package io.batchmill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.jobs.job.LocalRun;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.FileUtils;

/**
 * Measures the throughput of the single subtasks at a feed's end, per CPU second of their threads.
 */
final class OutputBenchmarks {
  private static final int SENTENCES = 400_000;
  private static final int BATCH_SIZE = 20;
  private static final int BATCHES = SENTENCES / BATCH_SIZE;

  private OutputBenchmarks() {}

  /** Each sentence is one new token, so the batches are tiny and the dictionary is large. */
  static void print() throws Exception {
    Path folder = Files.createTempDirectory("batches");
    try (BrokerProcess broker = new BrokerProcess()) {
      broker.create(BenchmarkJobs.INPUT);
      for (int sentence = 0; sentence < SENTENCES; sentence++) {
        broker.send(
            BenchmarkJobs.INPUT, BenchmarkJobs.time(0), ("token" + sentence).getBytes(UTF_8));
      }
      broker.flush();
      Map<String, Double> toTopic = secondsByThread(broker, Map.of("topic", "output"));
      print("publish notes", SENTENCES, "entries", toTopic);
      print("counts", BATCHES, "batches", toTopic);
      print(
          "publish files",
          BATCHES,
          "batches",
          secondsByThread(broker, Map.of("dir", folder.toString())));
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static void print(String operator, int items, String noun, Map<String, Double> threads) {
    double seconds =
        threads.entrySet().stream()
            .filter(thread -> thread.getKey().contains(operator))
            .mapToDouble(Map.Entry::getValue)
            .max()
            .orElseThrow();
    System.out.printf(
        Locale.ROOT, "%s: %,.0f %s per CPU second%n", operator, items / seconds, noun);
  }

  /** A thread's time is gone once it ends, so this keeps the last that was seen. */
  private static Map<String, Double> secondsByThread(
      BrokerProcess broker, Map<String, String> output) throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Map<String, Double> seconds = new HashMap<>();
    try (LocalRun run =
        BenchmarkJobs.start(
            broker,
            "output",
            Map.of("format", "text", "until", "end"),
            Map.of("kind", "text", "batch-size", BATCH_SIZE, "output", output),
            Map.of())) {
      CompletableFuture<Map<String, Object>> result = run.result();
      while (!result.isDone()) {
        Thread.sleep(50);
        for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
          if (thread != null) {
            seconds.merge(
                thread.getThreadName(),
                threads.getThreadCpuTime(thread.getThreadId()) / 1e9,
                Math::max);
          }
        }
      }
      BatchCheck.require(
          Long.valueOf(BATCHES).equals(result.get().get("feed/batches")),
          "every sentence is in a batch");
    }
    return seconds;
  }
}
