package io.batchmill.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.util.Preconditions.checkState;

import io.batchmill.benchmarks.BrokerProcess;
import io.batchmill.benchmarks.Rmat;
import io.batchmill.random.Seeds;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Sends half an hour of live input to a feed of each kind, and checks that memory, state, disk and
 * open files stop growing. The graph's retention and the labelled feed's split memory are one
 * minute.
 */
final class SoakScenario {
  private static final Duration LENGTH = Duration.ofMinutes(30);
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final int EDGES_PER_SECOND = 2_000;

  /** There is a delete, a sentence and a sample for every so many edges. */
  private static final int EDGES_PER_OTHER = 10;

  private static final int PERIODS = 6;
  private static final double MIB = 1 << 20;
  private static final int PARTITIONS = 2;
  private static final List<String> FEEDS = List.of("graph", "text", "labelled");

  // The nodes change every minute. A dictionary never forgets, so the words are finite.
  private static final Rmat GRAPH = new Rmat(16, Integer.MAX_VALUE);
  private static final int WORDS = 20_000;

  private final BrokerProcess broker;
  private final List<MultisetDigest> sent =
      List.of(new MultisetDigest(), new MultisetDigest(), new MultisetDigest());
  private final List<MultisetDigest> trained =
      List.of(new MultisetDigest(), new MultisetDigest(), new MultisetDigest());

  SoakScenario(BrokerProcess broker) {
    this.broker = broker;
  }

  void run(Path folder) throws Exception {
    FEEDS.forEach(feed -> broker.create(feed, PARTITIONS));
    Map<String, String> kafka = broker.kafka();
    try (MonitoredJob job = new MonitoredJob(broker, feeds(), folder.resolve("soak"));
        OutputReader graph = new OutputReader(kafka, "graph-batches", trained.get(0));
        OutputReader text = new OutputReader(kafka, "text-batches", trained.get(1));
        OutputReader train = new OutputReader(kafka, "labelled-batches-train", trained.get(2));
        OutputReader test = new OutputReader(kafka, "labelled-batches-test", trained.get(2))) {
      long start = System.currentTimeMillis();
      long edges = LENGTH.toSeconds() * EDGES_PER_SECOND;
      for (long edge = 0; edge < edges || count(trained) < count(sent); ) {
        long millis = System.currentTimeMillis() - start;
        checkState(millis < LENGTH.plus(TIMEOUT).toMillis(), "the job has fallen behind");
        for (; edge < Math.min(edges, millis * EDGES_PER_SECOND / 1000); edge++) {
          send(edge, start + edge * 1000 / EDGES_PER_SECOND);
        }
        broker.flush();
        checkState(job.watch(), "the job has ended");
        List.of(graph, text, train, test).forEach(reader -> reader.read(Duration.ZERO));
      }
      for (int feed = 0; feed < FEEDS.size(); feed++) {
        checkState(trained.get(feed).matches(sent.get(feed)), "%s differs", FEEDS.get(feed));
      }
      System.out.printf(Locale.ROOT, "soak: %,d rows, each in one batch%n", count(trained));
      List<MonitoredJob.Sample> samples = job.samples();
      List<Boolean> flat =
          List.of(
              isFlat("heap in MiB", samples, sample -> sample.heap() / MIB, 1.1),
              isFlat("mapped files in MiB", samples, sample -> sample.mapped() / MIB, 1.2),
              isFlat("open files", samples, MonitoredJob.Sample::handles, 1.2),
              // RocksDB lets deleted values pile up between compactions.
              isFlat("checkpoint in MiB", samples, sample -> sample.state() / MIB, 1.5),
              isFlat("local disk in MiB", samples, sample -> sample.disk() / MIB, 1.5));
      job.report("soak");
      checkState(!flat.contains(false), "something grew");
    }
  }

  private static Map<String, ?> feeds() {
    return Map.of(
        "graph",
        feed(
            "graph",
            Map.of(
                "retention",
                "1 min",
                "undirected",
                true,
                // With more shards, each would be too small to be mapped.
                "shards",
                4,
                "negatives",
                1,
                "fanouts",
                List.of(5, 5))),
        "text",
        feed("text", Map.of("batch-size", 64, "remainder", "carry")),
        "labelled",
        feed(
            "labelled",
            Map.of("splits", Map.of("train", 0.8, "test", 0.2), "split-memory", "1 min")));
  }

  private static Map<String, ?> feed(String kind, Map<String, ?> keys) {
    Map<String, Object> feed = new HashMap<>(keys);
    feed.put("kind", kind);
    feed.put("input", Map.of("topic", kind));
    feed.put("output", Map.of("topic", kind + "-batches"));
    feed.put("window", "2 s");
    return feed;
  }

  private void send(long edge, long time) {
    long pair = pairOf(edge);
    sent.get(0).add(pair);
    send("graph", edge, time, update("add", pair));
    if (edge % EDGES_PER_OTHER == 0) {
      long other = edge / EDGES_PER_OTHER;
      long key = Seeds.scramble(other);
      send("graph", other, time, update("delete", pairOf(edge - 10 * EDGES_PER_SECOND)));

      int length = 1 + Seeds.below(key, 40);
      sent.get(1).add(length);
      String words =
          LongStream.range(0, length)
              .mapToObj(word -> "w" + Seeds.below(Seeds.child(key, word), WORDS))
              .collect(Collectors.joining(" "));
      send("text", other, time, "{\"text\":\"" + words + "\"}");

      sent.get(2).add(other);
      send(
          "labelled",
          other,
          time,
          "{\"id\":" + other + ",\"label\":" + length % 10 + ",\"features\":[" + other + ",1]}");
    }
  }

  private static long pairOf(long edge) {
    long firstNode = (Math.max(0, edge) / (60 * EDGES_PER_SECOND)) << GRAPH.scale();
    return GRAPH.pair(edge) + (firstNode << 32 | firstNode);
  }

  private static String update(String op, long pair) {
    return "{\"op\":\"" + op + "\",\"src\":" + Rmat.src(pair) + ",\"dst\":" + Rmat.dst(pair) + "}";
  }

  private void send(String topic, long number, long time, String json) {
    broker.send(topic, (int) (number % PARTITIONS), time, json.getBytes(UTF_8));
  }

  private static long count(List<MultisetDigest> digests) {
    return digests.stream().mapToLong(MultisetDigest::count).sum();
  }

  /** Compares the last period's mean with the second's; the first fills the graph. */
  private static boolean isFlat(
      String what,
      List<MonitoredJob.Sample> samples,
      ToDoubleFunction<MonitoredJob.Sample> figure,
      double allowed) {
    double[] means = new double[PERIODS];
    StringBuilder line = new StringBuilder("soak: mean " + what + " in each sixth:");
    for (int i = 0; i < PERIODS; i++) {
      means[i] =
          samples.subList(i * samples.size() / PERIODS, (i + 1) * samples.size() / PERIODS).stream()
              .mapToDouble(figure)
              .average()
              .orElseThrow();
      line.append(String.format(Locale.ROOT, " %.1f", means[i]));
    }
    System.out.println(line);
    return means[PERIODS - 1] <= allowed * means[1];
  }
}
