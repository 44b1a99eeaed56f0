package io.batchmill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.Job;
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
  static final int TARGETS = 2500 * 1024;
  private static final int TEXT_COPIES = 200;

  static final Map<String, Object> INGEST =
      Map.of("fanouts", List.of(10, 10), "train-from", BenchmarkJobs.time(BenchmarkJobs.WINDOWS));

  private JobBenchmarks() {}

  record Progress(long written, double flink, double broker, double wall) {}

  /** A finished job, with its progress at six marks from a quarter of its output on. */
  record Sampled(Map<String, Object> counts, long written, List<Progress> marks) {
    long count(String name) {
      return (Long) counts.getOrDefault("feed/" + name, 0L);
    }

    /** Prints the rates between the marks, for a job that made this many items in all. */
    void printRates(String name, ToDoubleFunction<Progress> seconds, long items) {
      Meter.print(name, rates(seconds, items));
    }

    double[] rates(ToDoubleFunction<Progress> seconds, long items) {
      return IntStream.range(1, marks.size())
          .mapToDouble(
              i ->
                  (double) items
                      / written
                      * (marks.get(i).written() - marks.get(i - 1).written())
                      / (seconds.applyAsDouble(marks.get(i))
                          - seconds.applyAsDouble(marks.get(i - 1))))
          .toArray();
    }
  }

  static void sampler(BrokerProcess broker, String edgeLayout) throws Exception {
    sendGraphAndTargets(broker, TARGETS);
    Sampled run = sample(broker, "output", Map.of("edge-layout", edgeLayout));
    run.printRates("job-sampler", Progress::flink, run.count("sampled_edges"));
    run.printRates("job-sampler-broker", Progress::broker, run.count("sampled_edges"));
    run.printRates(
        "job-sampler-with-broker", at -> at.flink() + at.broker(), run.count("sampled_edges"));
    run.printRates("job-batches-per-second", Progress::wall, TARGETS / 1024);
    BatchCheck check =
        new BatchCheck(LongStream.range(0, Rmat.STANDARD.pairs()).map(Rmat.STANDARD::pair));
    try (BatchReader reader = BatchReader.ofTopic(broker.kafka(), "output")) {
      for (int batch = 0; batch < 5; batch++) {
        check.check(reader.next(Duration.ofMinutes(1)).orElseThrow());
      }
    }
  }

  /** The graph's last pairs are one window of targets. */
  static void sendGraphAndTargets(BrokerProcess broker, int targets) {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs() - targets);
    broker.sendBlocks(
        BenchmarkJobs.INPUT,
        BenchmarkJobs.time(BenchmarkJobs.WINDOWS),
        Rmat.STANDARD.pairs(Rmat.STANDARD.pairs() - targets, targets));
    broker.flush();
  }

  /** Makes the standard batches of those targets. The first quarter warms the JVM up. */
  static Sampled sample(BrokerProcess broker, String output, Map<String, Object> moreKeys)
      throws Exception {
    return sample(broker, output, moreKeys, Map.of());
  }

  static Sampled sample(
      BrokerProcess broker,
      String output,
      Map<String, Object> moreKeys,
      Map<String, Object> jobKeys)
      throws Exception {
    Map<String, Object> keys = BenchmarkJobs.sampling(BenchmarkJobs.time(BenchmarkJobs.WINDOWS));
    keys.putAll(moreKeys);
    return run(
        broker,
        output,
        BenchmarkJobs.job(broker, output, untilEnd("safetensors"), keys, jobKeys),
        /* pauses= */ true);
  }

  static Map<String, Object> untilEnd(String format) {
    return Map.of("format", format, "until", "end");
  }

  /** Runs a bounded job. If it pauses, the peers have their turns once it has output. */
  static Sampled run(BrokerProcess broker, String output, Job job, boolean pauses)
      throws Exception {
    TreeMap<Long, Progress> samples = new TreeMap<>();
    try (LocalRun run = LocalRun.start(job)) {
      CompletableFuture<Map<String, Object>> result = run.result();
      while (!result.isDone()) {
        Thread.sleep(250);
        long written = broker.written(output);
        samples.putIfAbsent(
            written,
            new Progress(written, Meter.cpuSeconds(), broker.cpuSeconds(), Turns.wallSeconds()));
        if (written > 0 && pauses) {
          Turns.passIfDue();
        }
      }
      long total = broker.written(output);
      return new Sampled(
          result.get(),
          total,
          LongStream.rangeClosed(0, 5)
              .mapToObj(i -> samples.floorEntry(total * (25 + 14 * i) / 100).getValue())
              .distinct()
              .toList());
    }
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
    Map<String, Object> keys = Map.of("kind", "text", "buckets", List.of(4, 8, 12, 16, 32));
    for (int number = 0; number <= RUNS; number++) {
      double start = Meter.cpuSeconds();
      String output = "output-" + number;
      Job job = BenchmarkJobs.job(broker, output, untilEnd("text"), keys, Map.of());
      Sampled run = run(broker, output, job, /* pauses= */ false);
      double seconds = Meter.cpuSeconds() - start;
      BatchCheck.require(run.count("tokens") == tokens, "a run takes in all of its input");
      Turns.pass();
      // The first run warms the JVM up.
      if (number > 0) {
        Meter.print("job-text", tokens / seconds);
        // By the last mark the source may have run out of input, and would cost nothing.
        List<Progress> marks = List.of(run.marks().get(0), run.marks().get(run.marks().size() - 2));
        new Sampled(run.counts(), run.written(), marks)
            .printRates("job-text-steady", Progress::flink, tokens);
      }
    }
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
