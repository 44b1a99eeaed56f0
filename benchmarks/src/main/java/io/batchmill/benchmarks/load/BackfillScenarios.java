package io.batchmill.benchmarks.load;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.apache.flink.util.Preconditions.checkState;

import io.batchmill.benchmarks.BrokerProcess;
import io.batchmill.benchmarks.Rmat;
import io.batchmill.benchmarks.load.EdgeInput.EdgeRange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** The scenarios whose input ends. Each runs one graph feed, and checks all of its output. */
record BackfillScenarios(BrokerProcess broker, Path folder) {
  private static final int MILLION = 1_000_000;
  private static final int BATCH_SIZE = 1024;
  private static final LongUnaryOperator GRAPH = rmat(20);
  private static final Duration STALL = ofSeconds(90);
  private static final Duration TIMEOUT = ofSeconds(60);

  private interface Fault {
    void inject(MonitoredJob job) throws Exception;
  }

  private record Cost(double cpuSeconds, long heap) {}

  private static LongUnaryOperator rmat(int scale) {
    return new Rmat(scale, Integer.MAX_VALUE)::pair;
  }

  /** The two partitions span the same day, so their rows must be merged. */
  void oneWindow() throws Exception {
    List<EdgeRange> partitions =
        List.of(
            new EdgeRange(50 * MILLION, GRAPH, ZERO, ofDays(1)),
            new EdgeRange(50 * MILLION, edge -> GRAPH.applyAsLong(~edge), ZERO, ofDays(1)));
    run(
        "window",
        EdgeInput.ofTopic(broker, "window", partitions),
        Map.of("window", "all"),
        BackfillScenarios::resumeHalfway);
  }

  private static void resumeHalfway(MonitoredJob job) throws Exception {
    long batched = job.awaitCount("edges/batched", 50 * MILLION);
    long start = System.nanoTime();
    job.cancelAndResume();
    job.awaitCount("edges/batched", batched + 1);
    System.out.printf(
        Locale.ROOT,
        "window: cancelled after %,d targets, and past them again %d s later%n",
        batched,
        Duration.ofNanos(System.nanoTime() - start).toSeconds());
  }

  /** The first partition has been read to its end by the time that the second reaches its start. */
  void laggingPartition() throws Exception {
    runTopic(
        "lag",
        "1 min",
        new EdgeRange(3 * MILLION, edge -> GRAPH.applyAsLong(~edge), ofDays(3), ofDays(6)),
        new EdgeRange(6 * MILLION, GRAPH, ZERO, ofDays(6)));
  }

  /** A file of 12 M edges that is one window, whose graph would not fit the heap. */
  void largeFile() throws Exception {
    EdgeInput input =
        EdgeInput.ofFile(
            folder.resolve("edges.csv"), new EdgeRange(12 * MILLION, GRAPH, ZERO, ZERO));
    run("file", input, sampled("all"), job -> {});
  }

  /** Node 0 is the source of every second edge. */
  void hub() throws Exception {
    LongUnaryOperator pairAt = edge -> edge % 2 == 0 ? edge / 2 + 1 : GRAPH.applyAsLong(edge);
    runTopic("hub", "10 s", new EdgeRange(4 * MILLION, pairAt, ZERO, ofSeconds(1000)));
  }

  /** The input is a file, so that it does not stall with the broker. */
  void stalledOutput() throws Exception {
    EdgeInput input =
        EdgeInput.ofFile(
            folder.resolve("edges.csv"), new EdgeRange(4 * MILLION, GRAPH, ZERO, ofSeconds(1000)));
    run("stall", input, sampled("10 s"), this::stall);
  }

  private void stall(MonitoredJob job) throws Exception {
    try (OutputReader reader =
        new OutputReader(broker.kafka(), "stall-batches", new MultisetDigest())) {
      while (reader.steps() == 0 && job.watch()) {
        reader.read(ZERO);
      }
    }
    job.allowCheckpointGap(STALL);
    signalBroker("-STOP");
    try {
      for (long end = System.nanoTime() + STALL.toNanos(); System.nanoTime() < end; ) {
        checkState(job.watch(), "the job ended before its output could stall");
      }
    } finally {
      signalBroker("-CONT");
    }
  }

  private void signalBroker(String signal) throws Exception {
    Process kill = new ProcessBuilder("kill", signal, "" + broker.pid()).inheritIO().start();
    checkState(kill.waitFor() == 0, "kill %s failed", signal);
  }

  /** A file closes all its windows at once, which is harder than a topic's one after another. */
  void windowPerSecond() throws Exception {
    EdgeInput input =
        EdgeInput.ofFile(
            folder.resolve("edges.csv"), new EdgeRange(MILLION, GRAPH, ZERO, ofSeconds(100_000)));
    run("seconds", input, sampled("1 s"), job -> {});
  }

  /** The larger graph has eight times the nodes, so that a target's sample stays about as large. */
  void tenfold() throws Exception {
    EdgeRange usual = new EdgeRange(MILLION, rmat(17), ZERO, ofSeconds(1000));
    runTopic("tenfold-warm-up", "10 s", usual);
    Cost once = runTopic("tenfold-1", "10 s", usual);
    Cost tenTimes =
        runTopic("tenfold-10", "10 s", new EdgeRange(10 * MILLION, GRAPH, ZERO, ofSeconds(10_000)));
    double cpu = tenTimes.cpuSeconds() / once.cpuSeconds();
    double heap = (double) tenTimes.heap() / once.heap();
    System.out.printf(
        Locale.ROOT, "tenfold: %.1f times the CPU time, %.1f times the heap%n", cpu, heap);
    // Compaction rewrites an edge a logarithmic number of times.
    checkState(cpu <= 13, "CPU time grew faster than the input");
    checkState(heap <= 10, "the heap grew faster than the input");
  }

  private Cost runTopic(String name, String window, EdgeRange... partitions) throws Exception {
    return run(
        name, EdgeInput.ofTopic(broker, name, List.of(partitions)), sampled(window), job -> {});
  }

  /** The keys of a feed with two hops and negatives. */
  private static Map<String, ?> sampled(String window) {
    return Map.of("window", window, "undirected", true, "negatives", 1, "fanouts", List.of(2, 2));
  }

  private Cost run(String name, EdgeInput input, Map<String, ?> keys, Fault fault)
      throws Exception {
    Map<String, Object> feed = new HashMap<>(keys);
    feed.putAll(
        Map.of(
            "kind",
            "graph",
            "input",
            input.keys(),
            "output",
            Map.of("topic", name + "-batches"),
            "idle",
            "off",
            "batch-size",
            BATCH_SIZE));
    Map<String, Object> counts;
    Cost cost;
    try (MonitoredJob job = new MonitoredJob(broker, Map.of("edges", feed), folder.resolve(name))) {
      fault.inject(job);
      counts = job.finish();
      cost = new Cost(job.cpuSeconds(), job.peakHeap());
      job.report(name);
    }
    MultisetDigest targets = new MultisetDigest();
    try (OutputReader reader = new OutputReader(broker.kafka(), name + "-batches", targets)) {
      reader.read(TIMEOUT);
      checkState(reader.ended(), "the output has no end");
      checkState(targets.matches(input.pairs()), "the targets are not the input's edges");
      long edges = targets.count();
      Map.of(
              "read",
              edges + input.headers(),
              "accepted",
              edges,
              "rejected",
              0L,
              "late",
              0L,
              "batches",
              reader.steps())
          .forEach(
              (count, expected) ->
                  checkState(expected.equals(counts.get("edges/" + count)), "%s is wrong", count));
      System.out.printf(
          Locale.ROOT, "%s: %,d targets in %,d batches%n", name, edges, reader.steps());
    }
    return cost;
  }
}
