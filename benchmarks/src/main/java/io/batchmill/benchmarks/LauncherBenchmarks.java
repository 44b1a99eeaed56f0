package io.batchmill.benchmarks;

import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.disk.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures whole processes, as {@code batchmill run} starts them. The given launchers take turns,
 * and each figure's name ends in its launcher's index.
 */
final class LauncherBenchmarks {
  private static final String KEYS = "kind: graph, fanouts: [10, 10], negatives: 1";
  private static final Rmat FILE = new Rmat(14, 60_000);
  private static final int STARTS = 5;
  private static final int FEEDS = 10;
  private static final int IDLE_RUNS = 2;
  private static final int WARM_UP_SECONDS = 60;
  private static final int IDLE_SECONDS = 30;

  private LauncherBenchmarks() {}

  /** Times a run from a file to a folder. A first run of each launcher builds what it needs. */
  static void start(List<String> launchers) throws Exception {
    double[][] seconds = new double[launchers.size()][STARTS];
    List<String> lines = new ArrayList<>(List.of("src,dst"));
    for (long pair : FILE.pairs(0, FILE.pairs())) {
      lines.add(Rmat.src(pair) + "," + Rmat.dst(pair));
    }
    for (int run = -1; run < STARTS; run++) {
      for (int side = 0; side < launchers.size(); side++) {
        try (TemporaryFolder folder = newFolder()) {
          Files.write(folder.path().resolve("edges.csv"), lines);
          String job =
              "feeds: {edges: {%s, input: {file: edges.csv}, output: {dir: out}}}".formatted(KEYS);
          long start = System.nanoTime();
          int status = launch(launchers.get(side), folder.path(), job).waitFor();
          seconds[side][Math.max(run, 0)] = (System.nanoTime() - start) / 1e9;
          BatchCheck.require(status == 0, "the run succeeds");
          try (Stream<Path> batches = Files.list(folder.path().resolve("out/train"))) {
            BatchCheck.require(
                batches.count() == (FILE.pairs() + 511) / 512, "every edge is a target");
          }
        }
      }
    }
    print("start-seconds", seconds);
  }

  /** Runs ten graph feeds from Kafka to Kafka, each of which gets one edge a second. */
  static void idle(BrokerProcess broker, List<String> launchers) throws Exception {
    double[][] cores = new double[launchers.size()][IDLE_RUNS];
    double[][] threads = new double[launchers.size()][IDLE_RUNS];
    for (int run = 0; run < IDLE_RUNS; run++) {
      for (int side = 0; side < launchers.size(); side++) {
        String prefix = "idle-" + run + "-" + side + "-";
        List<String> topics = IntStream.range(0, FEEDS).mapToObj(feed -> prefix + feed).toList();
        topics.forEach(broker::create);
        try (TemporaryFolder folder = newFolder()) {
          Process job = launch(launchers.get(side), folder.path(), idleJob(broker, topics));
          try {
            trickle(broker, topics, WARM_UP_SECONDS);
            Duration cpu = job.info().totalCpuDuration().orElseThrow();
            long start = System.nanoTime();
            trickle(broker, topics, IDLE_SECONDS);
            cores[side][run] =
                (double) job.info().totalCpuDuration().orElseThrow().minus(cpu).toNanos()
                    / (System.nanoTime() - start);
            threads[side][run] = threads(job);
            topics.forEach(topic -> requireKeptUp(broker, topic + "-out"));
          } finally {
            job.destroy();
            job.waitFor();
          }
        }
      }
    }
    print("idle-cores", cores);
    print("idle-threads", threads);
  }

  private static String idleJob(BrokerProcess broker, List<String> topics) {
    StringBuilder job = new StringBuilder();
    job.append(
        "kafka: {bootstrap.servers: '%s'}\nfeeds:\n"
            .formatted(broker.kafka().get("bootstrap.servers")));
    for (String topic : topics) {
      job.append(
          "  %2$s: {%1$s, input: {topic: %2$s}, output: {topic: %2$s-out}}\n"
              .formatted(KEYS, topic));
    }
    return job.toString();
  }

  private static void trickle(BrokerProcess broker, List<String> topics, int seconds)
      throws InterruptedException {
    for (int second = 0; second < seconds; second++) {
      long now = System.currentTimeMillis();
      topics.forEach(topic -> broker.send(topic, now, BaselineJobs.json(FILE.pair(now))));
      broker.flush();
      Thread.sleep(1000);
    }
  }

  /** Each window of 10 s makes a batch, and the last two may still be open. */
  private static void requireKeptUp(BrokerProcess broker, String topic) {
    try (BatchReader reader = BatchReader.ofTopic(broker.kafka(), topic)) {
      for (int batch = 2; batch < (WARM_UP_SECONDS + IDLE_SECONDS) / 10; batch++) {
        BatchCheck.require(reader.next(Duration.ofSeconds(5)).isPresent(), "every feed keeps up");
      }
    }
  }

  /** Counts native threads too, which only Linux lists. */
  private static long threads(Process process) throws IOException {
    try (Stream<Path> tasks = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
      return tasks.count();
    }
  }

  private static TemporaryFolder newFolder() throws IOException {
    return TemporaryFolder.in(Path.of(System.getProperty("java.io.tmpdir")));
  }

  private static Process launch(String launcher, Path folder, String job) throws IOException {
    Path file = Files.writeString(folder.resolve("job.yaml"), job);
    return new ProcessBuilder(launcher, "run", file.toString())
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static void print(String name, double[][] samples) {
    for (int side = 0; side < samples.length; side++) {
      Meter.print(name + "-" + side, samples[side]);
    }
  }
}
