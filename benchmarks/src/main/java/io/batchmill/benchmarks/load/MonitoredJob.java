package io.batchmill.benchmarks.load;

import static org.apache.flink.util.Preconditions.checkState;

import com.sun.management.UnixOperatingSystemMXBean;
import io.batchmill.benchmarks.BrokerProcess;
import io.batchmill.benchmarks.Meter;
import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.options.OptionReader;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;

/** Runs a job that may not restart, and monitors its heap and its checkpoints. */
final class MonitoredJob implements AutoCloseable {
  /** Checkpoints are due every 2 s. */
  private static final Duration MAX_CHECKPOINT_GAP = Duration.ofSeconds(30);

  private static final long SAMPLE_MILLIS = 5_000;
  private static final long HEAP_CAP = Runtime.getRuntime().maxMemory();

  /**
   * The bytes on the heap after a full collection, in the latest checkpoint, in mapped files and in
   * all local files, and the number of open files.
   */
  record Sample(long heap, long state, long mapped, long disk, long handles) {}

  private final Path localFiles;
  private final Job job;
  private LocalRun run;
  private CompletableFuture<Map<String, Object>> result;
  private final long start = System.currentTimeMillis();
  private final List<Sample> samples = new ArrayList<>();
  private final TreeSet<Long> checkpointTimes = new TreeSet<>();
  private double uncountedCpu = Meter.cpuSeconds();
  private long nextSample = start;
  private long gapAllowedUntil = start;
  private long longestGap;
  private long state;

  MonitoredJob(BrokerProcess broker, Map<String, ?> feeds, Path stateFolder) throws Exception {
    localFiles = Files.createDirectories(Path.of(stateFolder + "-local"));
    Map<String, ?> flink =
        Map.of(
            "parallelism.default",
            2,
            // A set interval holds while nothing is published too, so that a gap means a stall.
            "execution.checkpointing.interval",
            "2 s",
            "restart-strategy.type",
            "none",
            "rest.bind-port",
            0,
            "io.tmp.dirs",
            localFiles.toString());
    Map<String, ?> keys =
        Map.of(
            "kafka",
            broker.kafka(),
            "flink",
            flink,
            "feeds",
            feeds,
            "state-dir",
            stateFolder.toString());
    job = Job.read("load", new OptionReader(keys), Path.of(""));
    run = LocalRun.start(job);
    result = run.result();
  }

  /** Cancels the job, and starts it from its latest checkpoint. */
  void cancelAndResume() throws Exception {
    run.close();
    run = LocalRun.start(job);
    result = run.result();
    allowCheckpointGap(Duration.ZERO);
  }

  /** Watches until a count, named "feed/name", is at least this high, and returns it. */
  long awaitCount(String name, long least) throws Exception {
    while (true) {
      checkState(watch(), "the job ended before %s reached %s", name, least);
      if (run.counts().get().get(name) instanceof Long count && count >= least) {
        return count;
      }
    }
  }

  /** Watches for a second. Throws if the job has failed, and returns whether it still runs. */
  boolean watch() throws Exception {
    Thread.sleep(1_000);
    if (result.isDone()) {
      result.get();
      return false;
    }
    recordCheckpoints();
    if (System.currentTimeMillis() >= nextSample) {
      double before = Meter.cpuSeconds();
      System.gc();
      samples.add(sample());
      checkState(peakHeap() <= 0.8 * HEAP_CAP, "the heap is over four fifths full");
      uncountedCpu += Meter.cpuSeconds() - before;
      nextSample = System.currentTimeMillis() + SAMPLE_MILLIS;
    }
    return true;
  }

  private Sample sample() {
    long handles =
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getOpenFileDescriptorCount();
    // Mapped files have no names, so no folder lists them.
    long mapped = Meter.mappedBytes();
    return new Sample(
        heapAfterCollection(), state, mapped, mapped + sizeOf(localFiles.toFile()), handles);
  }

  /** Files come and go while they are counted, which the libraries' walks do not allow. */
  private static long sizeOf(File file) {
    File[] inside = file.listFiles();
    return inside == null
        ? file.length()
        : Arrays.stream(inside).mapToLong(MonitoredJob::sizeOf).sum();
  }

  private static long heapAfterCollection() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  private void recordCheckpoints() throws Exception {
    CheckpointStatsSnapshot stats =
        run.cluster().getArchivedExecutionGraph(run.id()).get().getCheckpointStatsSnapshot();
    long now = System.currentTimeMillis();
    long last = checkpointTimes.isEmpty() ? start : checkpointTimes.last();
    longestGap = Math.max(longestGap, now - Math.max(last, gapAllowedUntil));
    if (stats == null) {
      return;
    }
    for (AbstractCheckpointStats checkpoint : stats.getHistory().getCheckpoints()) {
      long time = checkpoint.getLatestAckTimestamp();
      if (checkpoint.getStatus().isCompleted() && checkpointTimes.add(time) && time > last) {
        state = checkpoint.getStateSize();
      }
    }
  }

  /** Expects no checkpoint for this long. */
  void allowCheckpointGap(Duration time) {
    gapAllowedUntil = System.currentTimeMillis() + time.toMillis();
  }

  /** Watches the job to its end, and returns its counts. */
  Map<String, Object> finish() throws Exception {
    while (watch()) {}
    return result.get();
  }

  /** Returns the CPU time so far, without the garbage collections that this class forced. */
  double cpuSeconds() {
    return Meter.cpuSeconds() - uncountedCpu;
  }

  List<Sample> samples() {
    return samples;
  }

  long peakHeap() {
    return samples.stream().mapToLong(Sample::heap).max().orElseThrow();
  }

  /** Prints the figures so far, and checks that checkpoints went on. */
  void report(String name) {
    System.out.printf(
        Locale.ROOT,
        "%s: %d s, %.0f CPU s; peak heap %d of %d MiB, mapped %d MiB; %d checkpoints, at most %d s apart, of up to %d MiB%n",
        name,
        (System.currentTimeMillis() - start) / 1000,
        cpuSeconds(),
        peakHeap() >> 20,
        HEAP_CAP >> 20,
        samples.stream().mapToLong(Sample::mapped).max().orElseThrow() >> 20,
        checkpointTimes.size(),
        longestGap / 1000,
        samples.stream().mapToLong(Sample::state).max().orElseThrow() >> 20);
    checkState(longestGap <= MAX_CHECKPOINT_GAP.toMillis(), "checkpoints stood still");
  }

  @Override
  public void close() {
    run.close();
  }
}
