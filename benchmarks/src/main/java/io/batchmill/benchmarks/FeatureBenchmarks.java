package io.batchmill.benchmarks;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.jobs.job.Job;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Measures what node features and many negatives cost on the standard graph. */
final class FeatureBenchmarks {
  private static final String FEATURES = "features";
  private static final String LABELS = "labels";
  private static final int WIDTH = 128;
  private static final int CLASSES = 10;

  /** This makes about as many sampled edges as the benchmark of the whole job has. */
  private static final int EPOCHS = 12;

  private static final int NODES_PER_BLOCK = 1024;

  /** With inline features, these already take several gigabytes. */
  private static final int BATCHES = 320;

  private static final int WINDOWS = 100;
  private static final int RANKED_TARGETS = 64;
  private static final int TURNS = 7;
  private static final int WARM_UP_TURNS = 2;

  private FeatureBenchmarks() {}

  /** Runs the same job without features, with a mirror and with inline ones. */
  static void delivery(BrokerProcess broker) throws Exception {
    JobBenchmarks.sendGraphAndTargets(broker, BATCHES * 1024);
    sendFeatures(broker);
    Map<String, Object> input = Map.of("node", blocksIn(FEATURES));
    // A run this short does not warm the JVM up by itself.
    JobBenchmarks.sample(broker, "warm-up", Map.of());
    for (String delivery : List.of("featureless", "mirror", "inline")) {
      Map<String, Object> keys =
          delivery.equals("featureless")
              ? Map.of()
              : Map.of("node-features", input, "feature-delivery", delivery);
      JobBenchmarks.Sampled run = JobBenchmarks.sample(broker, delivery, keys);
      BatchCheck.require(run.count("batches") == BATCHES, "every target is in a batch");
      BatchCheck.require(
          keys.isEmpty() || (run.count("known_features") > 0 && run.count("missing_features") == 0),
          "every node has features");
      run.printRates(delivery, JobBenchmarks.Progress::flink, run.count("sampled_edges"));
      run.printRates(
          delivery + "-broker", JobBenchmarks.Progress::broker, run.count("sampled_edges"));
      Meter.print(delivery + "-bytes", (double) broker.storedBytes(delivery) / BATCHES);
      // With features, nodes without edges are negatives too, so the subgraphs are smaller.
      Meter.print(delivery + "-edges", (double) run.count("sampled_edges") / BATCHES);
    }
    Meter.print("mirror-table-bytes", (double) broker.storedBytes("mirror-features"));
    Meter.print("mirror-table-rows", 1 << Rmat.STANDARD.scale());
  }

  /**
   * Makes batches of all nodes that have edges, with mirrored features, and then keeps the broker
   * up for the trainer of compare.py.
   */
  static void nodes(BrokerProcess broker) throws Exception {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    sendFeatures(broker);
    int batches = EPOCHS * ((sendLabels(broker) + 1023) / 1024);
    Map<String, Object> keys = new HashMap<>(Map.of("task", "node", "epochs", EPOCHS));
    keys.putAll(CoreGraphFeed.KEYS);
    keys.remove("negatives");
    keys.put("targets", blocksIn(LABELS));
    keys.put("node-features", Map.of("node", blocksIn(FEATURES)));
    keys.put("feature-delivery", "mirror");
    Job job =
        BenchmarkJobs.job(broker, "nodes", JobBenchmarks.untilEnd("safetensors"), keys, Map.of());
    JobBenchmarks.Sampled run = JobBenchmarks.run(broker, "nodes", job, /* pauses= */ true);
    BatchCheck.require(run.count("batches") == batches, "every target is in a batch");
    BatchCheck.require(run.count("missing_features") == 0, "every node has features");
    run.printRates("nodes-job", JobBenchmarks.Progress::flink, batches);
    run.printRates("nodes-broker", JobBenchmarks.Progress::broker, batches);
    Meter.print("broker-port", broker.port());
    // The trainer loads its mirror during the first pass, and is timed during the second.
    Turns.pass();
    double start = broker.cpuSeconds();
    Turns.pass();
    Meter.print("broker-serving", broker.cpuSeconds() - start);
  }

  private static Map<String, Object> blocksIn(String topic) {
    return Map.of("topic", topic, "format", "safetensors", "until", "end");
  }

  /** Every node with edges gets a label after the graph's last window. Returns their number. */
  private static int sendLabels(BrokerProcess broker) {
    BitSet linked = new BitSet();
    for (long pair : Rmat.STANDARD.pairs(0, Rmat.STANDARD.pairs())) {
      linked.set(Rmat.src(pair));
      linked.set(Rmat.dst(pair));
    }
    int[] all = linked.stream().toArray();
    broker.create(LABELS);
    for (int first = 0; first < all.length; first += NODES_PER_BLOCK) {
      int[] nodes = Arrays.copyOfRange(all, first, Math.min(all.length, first + NODES_PER_BLOCK));
      int[] labels = Arrays.stream(nodes).map(node -> node % CLASSES).toArray();
      Map<String, Tensor> block =
          Map.of("node", Tensor.of(nodes, nodes.length), "label", Tensor.of(labels, nodes.length));
      broker.send(LABELS, BenchmarkJobs.time(WINDOWS), new Safetensors(Map.of(), block).toBytes());
    }
    broker.flush();
    return all.length;
  }

  /**
   * Every node gets random features in the graph's first window. The first of them is its id, so
   * that a reader can check its rows.
   */
  private static void sendFeatures(BrokerProcess broker) {
    broker.create(FEATURES);
    SplittableRandom random = new SplittableRandom(0);
    for (int first = 0; first < 1 << Rmat.STANDARD.scale(); first += NODES_PER_BLOCK) {
      int[] nodes = IntStream.range(first, first + NODES_PER_BLOCK).toArray();
      float[] values = new float[NODES_PER_BLOCK * WIDTH];
      for (int i = 0; i < values.length; i++) {
        values[i] = i % WIDTH == 0 ? nodes[i / WIDTH] : random.nextFloat();
      }
      Map<String, Tensor> block =
          Map.of(
              "node", Tensor.of(nodes, nodes.length),
              "features", Tensor.of(values, nodes.length, WIDTH));
      broker.send(FEATURES, BenchmarkJobs.time(0), new Safetensors(Map.of(), block).toBytes());
    }
    broker.flush();
  }

  /** The core sampler with 100 negatives for each target. Both settings take turns. */
  static void sharedSources() throws Exception {
    Map<String, CoreGraphFeed> graphs = new TreeMap<>();
    for (boolean shares : List.of(false, true)) {
      Map<String, Object> keys = new HashMap<>(CoreGraphFeed.KEYS);
      keys.putAll(Map.of("visibility", "before-target", "exclude", "id", "share-source", shares));
      keys.putAll(Map.of("negatives", 100, "batch-size", RANKED_TARGETS));
      CoreGraphFeed graph = new CoreGraphFeed(keys);
      graph.load(Rmat.STANDARD, WINDOWS);
      String name = shares ? "shared" : "unshared";
      graphs.put(name, graph);
      Meter.print(
          name + "-bytes",
          IntStream.range(0, 20).mapToDouble(batch -> graph.sample().length).toArray());
    }
    Map<String, double[]> rates = new TreeMap<>();
    for (int turn = 0; turn < TURNS; turn++) {
      for (Map.Entry<String, CoreGraphFeed> graph : graphs.entrySet()) {
        rates.computeIfAbsent(graph.getKey(), name -> new double[TURNS])[turn] =
            Meter.rate(
                1.5,
                () -> {
                  graph.getValue().sample();
                  return RANKED_TARGETS;
                });
      }
    }
    rates.forEach((name, all) -> Meter.print(name, Arrays.copyOfRange(all, WARM_UP_TURNS, TURNS)));
  }
}
