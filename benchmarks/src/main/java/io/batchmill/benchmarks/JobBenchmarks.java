package io.batchmill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.LocalRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Measures the throughput of whole jobs, per CPU second of the Flink process. */
final class JobBenchmarks {
  private static final int RUNS = 3;
  private static final int TARGETS = 2500 * 1024;
  private static final int TEXT_COPIES = 200;
  static final Map<String, Object> INGEST =
      Map.of("fanouts", List.of(10, 10), "train-from", BenchmarkJobs.time(BenchmarkJobs.WINDOWS));

  private JobBenchmarks() {}

  private record Progress(long written, double flink, double broker, double wall) {}

  /**
   * The graph's last pairs are one window of targets. The first quarter of its batches warms the
   * JVM up.
   */
  static void sampler(BrokerProcess broker) throws Exception {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs() - TARGETS);
    broker.sendBlocks(
        BenchmarkJobs.INPUT,
        BenchmarkJobs.time(BenchmarkJobs.WINDOWS),
        Rmat.STANDARD.pairs(Rmat.STANDARD.pairs() - TARGETS, TARGETS));
    broker.flush();
    TreeMap<Long, Progress> samples = new TreeMap<>();
    long edges;
    try (LocalRun run =
        BenchmarkJobs.start(
            broker,
            "output",
            Map.of("format", "safetensors", "until", "end"),
            BenchmarkJobs.sampling(BenchmarkJobs.time(BenchmarkJobs.WINDOWS)),
            Map.of())) {
      CompletableFuture<Map<String, Object>> result = run.result();
      while (!result.isDone()) {
        Thread.sleep(250);
        long written = broker.written("output");
        samples.putIfAbsent(
            written,
            new Progress(
                written, Meter.cpuSeconds(), broker.cpuSeconds(), System.nanoTime() / 1e9));
      }
      edges = (Long) requireNonNull(result.get().get("feed/sampled_edges"));
    }
    long total = broker.written("output");
    List<Progress> marks =
        LongStream.rangeClosed(0, 5)
            .mapToObj(i -> samples.floorEntry(total * (25 + 14 * i) / 100).getValue())
            .toList();
    printRates("job-sampler", marks, Progress::flink, (double) edges / total);
    printRates("job-sampler-broker", marks, Progress::broker, (double) edges / total);
    printRates("job-batches-per-second", marks, Progress::wall, TARGETS / 1024.0 / total);
    BatchCheck check =
        new BatchCheck(LongStream.range(0, Rmat.STANDARD.pairs()).map(Rmat.STANDARD::pair));
    try (BatchReader reader = BatchReader.ofTopic(broker.kafka(), "output")) {
      for (int batch = 0; batch < 5; batch++) {
        check.check(reader.next(Duration.ofMinutes(1)).orElseThrow());
      }
    }
  }

  private static void printRates(
      String name, List<Progress> marks, ToDoubleFunction<Progress> seconds, double perRecord) {
    Meter.print(
        name,
        IntStream.range(1, marks.size())
            .mapToDouble(
                i ->
                    perRecord
                        * (marks.get(i).written() - marks.get(i - 1).written())
                        / (seconds.applyAsDouble(marks.get(i))
                            - seconds.applyAsDouble(marks.get(i - 1))))
            .toArray());
  }

  static void ingestBlocks(BrokerProcess broker) throws Exception {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    printRuns(
        "ingest-blocks",
        Rmat.STANDARD.pairs(),
        () -> BenchmarkJobs.count("accepted", broker, "safetensors", INGEST));
    printRuns("map-state", Rmat.STANDARD.pairs(), () -> BaselineJobs.mapState(broker));
  }

  static void ingestJson(BrokerProcess broker) throws Exception {
    broker.create(BenchmarkJobs.INPUT);
    for (int window = 0; window < BenchmarkJobs.WINDOWS; window++) {
      for (long pair : Rmat.STANDARD.window(window, BenchmarkJobs.WINDOWS)) {
        broker.send(BenchmarkJobs.INPUT, BenchmarkJobs.time(window), BaselineJobs.json(pair));
      }
    }
    broker.flush();
    printRuns(
        "ingest-json",
        Rmat.STANDARD.pairs(),
        () -> BenchmarkJobs.count("accepted", broker, "json", INGEST));
    printRuns("pass-through", Rmat.STANDARD.pairs(), () -> BaselineJobs.passThrough(broker));
  }

  /** Each copy of the corpus is a window. */
  static void text(BrokerProcess broker, Path corpus) throws Exception {
    List<String> lines = Files.readAllLines(corpus);
    broker.create(BenchmarkJobs.INPUT);
    for (int copy = 0; copy < TEXT_COPIES; copy++) {
      for (String line : lines) {
        broker.send(BenchmarkJobs.INPUT, BenchmarkJobs.time(copy), line.getBytes(UTF_8));
      }
    }
    broker.flush();
    long tokens =
        TEXT_COPIES
            * lines.stream().mapToLong(line -> new StringTokenizer(line).countTokens()).sum();
    printRuns(
        "job-text",
        tokens,
        () ->
            BenchmarkJobs.count(
                "tokens",
                broker,
                "text",
                Map.of("kind", "text", "buckets", List.of(4, 8, 12, 16, 32))));
  }

  /** Whole runs, from the start of the cluster to its end, after one that warms the JVM up. */
  private static void printRuns(String name, long expected, Meter.Work run) throws Exception {
    Meter.printRates(
        name,
        1,
        RUNS,
        0,
        () -> {
          BatchCheck.require(run.run() == expected, "a run takes in all of its input");
          return expected;
        });
  }
}
