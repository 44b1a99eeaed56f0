package io.batchmill.benchmarks;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.LocalRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.util.FileUtils;

/**
 * Measures checkpoint size and latency of a job that holds the standard graph and gets more edges.
 */
final class LiveBenchmarks {
  private static final Map<String, Object> BLOCKS = Map.of("format", "safetensors");
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final int UPDATES = 20;
  private static final int TIMED_WINDOWS = 100;

  /** A job that is still compiling falls behind, and takes about this long to catch up. */
  private static final int WARM_UP_WINDOWS = 60;

  private LiveBenchmarks() {}

  /** The bytes that checkpoints write for 1% new edges, as a share of a full savepoint's. */
  static void checkpoints(BrokerProcess broker) throws Exception {
    int added = Rmat.STANDARD.pairs() / 100;
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    Map<String, Object> keys = BenchmarkJobs.sampling(BenchmarkJobs.time(BenchmarkJobs.WINDOWS));
    // One batch of each update shows that every hop has applied it.
    keys.putAll(Map.of("idle", "200 ms", "fanouts", List.of(1, 1), "batch-size", added));
    double[] written = new double[UPDATES + 1];
    try (LocalRun run =
            BenchmarkJobs.start(
                broker,
                "output",
                BLOCKS,
                keys,
                Map.of(
                    "execution.checkpointing.interval",
                    "1 d",
                    "execution.checkpointing.min-pause",
                    "1 d"));
        BatchReader reader = BatchReader.ofTopic(broker.kafka(), "output")) {
      for (int update = 0; update <= UPDATES; update++) {
        long before = broker.written("output");
        broker.sendBlocks(
            BenchmarkJobs.INPUT,
            BenchmarkJobs.time(BenchmarkJobs.WINDOWS + update),
            Rmat.STANDARD.pairs(Rmat.STANDARD.pairs() + (long) update * added, added));
        broker.flush();
        while (broker.written("output") == before) {
          Thread.sleep(50);
        }
        run.cluster().triggerCheckpoint(run.id()).get();
        written[update] = latest(run).getCheckpointedSize();
        BatchCheck.require(
            Safetensors.parse(reader.next(TIMEOUT).orElseThrow()).tensor("edge_label").size()
                == 2 * added,
            "an update is one batch");
      }
      Path folder = Files.createTempDirectory("savepoint");
      run.cluster()
          .triggerSavepoint(run.id(), folder.toString(), false, SavepointFormatType.CANONICAL)
          .get();
      long full;
      try (Stream<Path> files = Files.walk(folder)) {
        full = files.mapToLong(file -> file.toFile().length()).sum();
      }
      FileUtils.deleteDirectory(folder.toFile());
      Meter.print(
          "checkpoint-share", Arrays.stream(written).skip(1).average().orElseThrow() / full);
      Meter.print("state-bytes", (double) full);
    }
  }

  private static CompletedCheckpointStats latest(LocalRun run) throws Exception {
    return run.cluster()
        .getArchivedExecutionGraph(run.id())
        .get()
        .getCheckpointStatsSnapshot()
        .getHistory()
        .getLatestCompletedCheckpoint();
  }

  /** The seconds from the end of each 1 s window to its first batch at a committed reader. */
  static void latency(BrokerProcess broker, double batchesPerSecond) throws Exception {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    broker.sendBlocks(
        BenchmarkJobs.INPUT, BenchmarkJobs.time(BenchmarkJobs.WINDOWS), Rmat.STANDARD.pairs(0, 1));
    broker.sendBlocks(
        BenchmarkJobs.INPUT,
        BenchmarkJobs.time(BenchmarkJobs.WINDOWS + 1),
        Rmat.STANDARD.pairs(1, 1));
    ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
    try (LocalRun run =
            BenchmarkJobs.start(
                broker,
                "output",
                BLOCKS,
                BenchmarkJobs.sampling(BenchmarkJobs.time(BenchmarkJobs.WINDOWS)),
                Map.of());
        BatchReader reader = BatchReader.ofTopic(broker.kafka(), "output")) {
      BatchCheck.require(
          reader.next(TIMEOUT).isPresent() && !run.result().isDone(), "the graph loads");
      int perSend = (int) (batchesPerSecond * 1024 / 20);
      AtomicLong sent = new AtomicLong(Rmat.STANDARD.pairs());
      var unused =
          sender.scheduleAtFixedRate(
              () ->
                  broker.sendBlocks(
                      BenchmarkJobs.INPUT,
                      System.currentTimeMillis(),
                      Rmat.STANDARD.pairs(sent.getAndAdd(perSend), perSend)),
              0,
              50,
              TimeUnit.MILLISECONDS);
      Map<Long, Double> delays = new TreeMap<>();
      while (delays.size() < WARM_UP_WINDOWS + TIMED_WINDOWS) {
        long end =
            Long.parseLong(
                Safetensors.parse(reader.next(TIMEOUT).orElseThrow()).metadata("window_end"));
        delays.putIfAbsent(end, (System.currentTimeMillis() - end) / 1e3);
      }
      Meter.print(
          "latency",
          delays.values().stream().skip(WARM_UP_WINDOWS).mapToDouble(delay -> delay).toArray());
    } finally {
      sender.shutdownNow();
    }
  }
}
