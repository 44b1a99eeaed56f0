package io.batchmill.benchmarks;

import static java.util.Objects.requireNonNull;

import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;

/** Measures the memory of whole jobs, and a job whose graph is larger than its heap. */
final class GraphSizeBenchmarks {
  private static final Map<String, Object> BLOCKS = Map.of("format", "safetensors");
  private static final int BATCH = 1024;
  private static final int LARGE_BATCHES = 1500;

  private GraphSizeBenchmarks() {}

  /** Prints the bytes of heap and of mapped files that the standard job gains per directed edge. */
  static void memory(BrokerProcess broker) throws Exception {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    sendTargets(broker, Rmat.STANDARD, 20 * BATCH);
    broker.create("empty");
    for (List<Integer> fanouts : List.of(List.of(10, 10), List.of(10, 10, 1, 1))) {
      Map<String, Object> keys = BenchmarkJobs.sampling(BenchmarkJobs.time(BenchmarkJobs.WINDOWS));
      keys.put("fanouts", fanouts);
      String name = "memory-" + fanouts.size();
      long idle;
      try (LocalRun run =
          BenchmarkJobs.start(broker, "idle", Map.of("topic", "empty"), keys, Map.of())) {
        Thread.sleep(10_000);
        BatchCheck.require(!run.result().isDone(), "the job without edges runs");
        idle = Meter.usedHeap();
      }
      try (LocalRun run = BenchmarkJobs.start(broker, name, BLOCKS, keys, Map.of())) {
        awaitBatches(run, 20);
        double edges = 2.0 * Rmat.STANDARD.pairs();
        Meter.print(name + "-heap", (Meter.usedHeap() - idle) / edges);
        Meter.print(name + "-mapped", Meter.mappedBytes() / edges);
      }
    }
  }

  /** Sends one window of targets after the graph, and an edge that closes it. */
  private static void sendTargets(BrokerProcess broker, Rmat graph, int targets) {
    long time = BenchmarkJobs.time(BenchmarkJobs.WINDOWS);
    broker.sendBlocks(BenchmarkJobs.INPUT, time, graph.pairs(graph.pairs(), targets));
    broker.sendBlocks(BenchmarkJobs.INPUT, time + 1000, graph.pairs(0, 1));
    broker.flush();
  }

  /** Waits until the job has planned this many batches, and returns the job's counts. */
  private static Map<String, Object> awaitBatches(LocalRun run, long batches) throws Exception {
    while (true) {
      BatchCheck.require(run.result().getNow(null) == null, "the job runs");
      Map<String, Object> counts = run.counts().get();
      if (counts.get("feed/batches") instanceof Long count && count >= batches) {
        return counts;
      }
      Thread.sleep(250);
    }
  }

  /**
   * Loads ten times the standard graph, samples from it, cancels the job, and resumes it from its
   * last checkpoint. Times are wall times from the start of a cluster to its first batch.
   */
  static void large(BrokerProcess broker) throws Exception {
    broker.create(BenchmarkJobs.INPUT);
    for (int window = 0; window < BenchmarkJobs.WINDOWS; window++) {
      broker.sendBlocks(
          BenchmarkJobs.INPUT,
          BenchmarkJobs.time(window),
          Rmat.LARGE.window(window, BenchmarkJobs.WINDOWS));
    }
    sendTargets(broker, Rmat.LARGE, 2 * LARGE_BATCHES * BATCH);
    Path folder = Files.createTempDirectory("batchmill-large");
    Map<String, Object> keys = BenchmarkJobs.sampling(BenchmarkJobs.time(BenchmarkJobs.WINDOWS));
    Job job =
        BenchmarkJobs.job(
            broker,
            "output",
            BLOCKS,
            keys,
            Map.of(
                "state-dir", folder.toString(), "flink", Map.of("restart-strategy.type", "none")));
    broker.create("output");
    try {
      long start = System.nanoTime();
      try (LocalRun run = LocalRun.start(job)) {
        awaitRecords(run, broker, 1);
        Meter.print("large-ingest", (System.nanoTime() - start) / 1e9);
        printRate(run);
        double edges = 2.0 * Rmat.LARGE.pairs();
        Meter.print("large-heap", (double) Meter.usedHeap());
        Meter.print("large-mapped", Meter.mappedBytes() / edges);
      }
      long written = broker.written("output");
      start = System.nanoTime();
      try (LocalRun run = LocalRun.start(job)) {
        // The markers of the transactions that the resume ends are records too.
        awaitRecords(run, broker, written + 10);
        Meter.print("large-restore", (System.nanoTime() - start) / 1e9);
      }
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  /** The first third of the batches warms the JVM up. */
  private static void printRate(LocalRun run) throws Exception {
    long before = sampledEdges(awaitBatches(run, LARGE_BATCHES / 3));
    double cpu = Meter.cpuSeconds();
    long start = System.nanoTime();
    double edges = sampledEdges(awaitBatches(run, LARGE_BATCHES)) - before;
    Meter.print("large-sampler", edges / (Meter.cpuSeconds() - cpu));
    Meter.print("large-sampler-wall", edges / ((System.nanoTime() - start) / 1e9));
  }

  private static long sampledEdges(Map<String, Object> counts) {
    return (Long) requireNonNull(counts.get("feed/sampled_edges"));
  }

  private static void awaitRecords(LocalRun run, BrokerProcess broker, long count)
      throws Exception {
    while (broker.written("output") < count) {
      BatchCheck.require(run.result().getNow(null) == null, "the job runs");
      Thread.sleep(100);
    }
  }
}
