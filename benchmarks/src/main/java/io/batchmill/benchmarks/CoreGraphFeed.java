package io.batchmill.benchmarks;

import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.NodeList;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.batch.Batch;
import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.Dictionary;
import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.Splits;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.ingest.WindowBuffer;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.Kernels;
import io.batchmill.options.OptionReader;
import io.batchmill.planner.BatchPlanner;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.random.Seeds;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.sampling.GraphView;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.Sampler;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.sampling.SamplingStep;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.wire.WireWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a graph feed's core classes on one thread, with no Flink, no Kafka and no checkpoints. */
final class CoreGraphFeed {
  /**
   * The standard batch: 1,024 targets, one negative each, fanouts of 10 and 10, targets excluded.
   */
  static final Map<String, Object> KEYS =
      Map.of(
          "batch-size",
          1024,
          "negatives",
          1,
          "fanouts",
          List.of(10, 10),
          "undirected",
          true,
          "window",
          "1 s");

  static final Path FOLDER = Path.of(System.getProperty("java.io.tmpdir"));

  private final GraphFeed feed;
  private final ParsedRecordsBuilder recordsBuilder;
  private final Dictionary dictionary;
  private final WindowBuffer windowBuffer;
  private final List<SamplingStep> steps;
  private final Kernels kernels;
  private final Sampler sampler;
  private final NodeList nodes = new NodeList(new SegmentFiles(FOLDER));
  private final GraphStore store;
  private final Counts counts = new Counts();
  private final List<RowBlock> lastWindow = new ArrayList<>();
  private long tick = -1000;
  private long position;
  private long sequenceNumber;
  private double dictionarySeconds;

  private static final class Pair implements Fields {
    long packed;

    @Override
    public long integer(String field) {
      return field.equals("src") ? Rmat.src(packed) : Rmat.dst(packed);
    }

    @Override
    public @Nullable String text(String field) {
      return field.equals("src") || field.equals("dst") ? Long.toString(integer(field)) : null;
    }

    @Override
    public @Nullable List<String> list(String field) {
      return null;
    }
  }

  CoreGraphFeed(Map<String, Object> keys) {
    this(keys, new CpuKernels());
  }

  CoreGraphFeed(Map<String, Object> keys, Kernels kernels) {
    feed = feedOf(keys);
    recordsBuilder = new ParsedRecordsBuilder(feed);
    dictionary = new Dictionary(feed.idSpaces(), new StateStore(new HeapKeyValueState()));
    windowBuffer = new WindowBuffer(feed, stores(WindowBuffer.KEY_GROUPS));
    steps = SamplingStep.of(feed);
    store = storeOf(feed);
    sampler = new Sampler(feed, kernels);
    this.kernels = kernels;
  }

  static GraphFeed feedOf(Map<String, Object> keys) {
    OptionReader options = new OptionReader(keys);
    return GraphOptions.read(FeedOptions.read("graph", options, options, false), options);
  }

  static GraphStore storeOf(GraphFeed feed) {
    int shards = feed.graph().shards();
    return new GraphStore(
        new GraphLayout(feed).settings(), shards, stores(shards), new SegmentFiles(FOLDER));
  }

  private static Map<Integer, StateStore> stores(int count) {
    return IntStream.range(0, count)
        .boxed()
        .collect(
            Collectors.toMap(
                number -> number, number -> new StateStore(new OffHeapKeyValueState())));
  }

  void load(Rmat graph, int windows) throws Rejection {
    for (long window = 0; window < windows; window++) {
      add(graph.window(window, windows));
    }
  }

  /** Adds a window of edges and applies it to every shard, compactions included. */
  void add(long[] pairs) throws Rejection {
    add(pairs, index -> 0);
  }

  /** The same, with each pair's time in milliseconds from the start of the window. */
  void add(long[] pairs, IntUnaryOperator millis) throws Rejection {
    tick += 1000;
    Pair pair = new Pair();
    for (int i = 0; i < pairs.length; i++) {
      pair.packed = pairs[i];
      recordsBuilder.accept(pair, tick, tick + millis.applyAsInt(i), ++position);
      if (recordsBuilder.isFull() || i == pairs.length - 1) {
        ParsedRecords taken = recordsBuilder.take();
        taken.blocks().forEach(windowBuffer::add);
        taken.keys().forEach(dictionary::add);
      }
    }
    double start = Meter.threadSeconds();
    dictionary.assignIds(tick, entry -> {}, windowBuffer::add);
    dictionarySeconds += Meter.threadSeconds() - start;
    lastWindow.clear();
    windowBuffer.release(tick, counts, lastWindow::add);
    GraphLayout layout = new GraphLayout(feed);
    lastWindow.forEach(rows -> ShardUpdates.emit(layout.updates(rows.table()), tick, store::add));
    store.advanceTo(tick, nodes::apply);
  }

  /** Samples a batch whose targets are consecutive edges from a random place in the last window. */
  byte[] sample() {
    return sample(1).get(0);
  }

  /** Samples several such batches that wait for each other, as they do in a busy job. */
  List<byte[]> sample(int count) {
    List<byte[]> batches = new ArrayList<>();
    sample(count, batch -> batches.add(batch.bytes()));
    return batches;
  }

  /** Does the same, and keeps only the sum of their sizes. */
  long sampleBytes(int count) {
    LongAdder bytes = new LongAdder();
    sample(count, batch -> bytes.add(batch.bytes().length));
    return bytes.sum();
  }

  private void sample(int count, Consumer<Batch> out) {
    for (int left = count, together; left > 0; left -= together) {
      together = Math.min(left, sampler.batchesPerCall());
      List<PlannedBatch> targets =
          Stream.generate(() -> nextTargets(feed.settings().batchSize())).limit(together).toList();
      for (int batch = 1; batch < together; batch++) {
        store.compactForReads();
      }
      try (GraphSnapshot snapshot = snapshot()) {
        sampler.sample(targets, new GraphView(snapshot, nodes), counts, out);
      }
    }
  }

  /** A job, too, lets the store compact before each batch. */
  private GraphSnapshot snapshot() {
    store.compactForReads();
    return store.snapshot();
  }

  /** Samples a batch, and lets the caller decide how each request is put to the graph. */
  void sample(
      BiFunction<SamplingRequest, Function<SamplingRequest, SamplingResponse>, SamplingResponse>
          exchange) {
    PartialSubgraph subgraph = PartialSubgraph.of(nextTargets(feed.settings().batchSize()));
    try (GraphSnapshot snapshot = snapshot()) {
      GraphView graph = new GraphView(snapshot, nodes);
      for (SamplingStep step : steps) {
        SamplingResponse response =
            exchange.apply(step.request(subgraph), part -> step.respond(part, graph, kernels));
        subgraph = step.applyResponse(subgraph, response, counts);
      }
    }
  }

  private PlannedBatch nextTargets(int size) {
    long key = Seeds.derive(2, sequenceNumber);
    RowBlock block = lastWindow.get(0);
    int first = Seeds.below(key, block.table().size() - size);
    RowBlock targets = block.selectBatch(IntStream.range(first, first + size).toArray());
    return new PlannedBatch(sequenceNumber, Splits.TRAIN, sequenceNumber++, 0, key, targets);
  }

  /** Plans and serializes the batches of the last window, and returns the number of targets. */
  long planLastWindow() {
    BatchPlanner planner =
        new BatchPlanner(feed, new CpuKernels(), new StateStore(new HeapKeyValueState()));
    lastWindow.forEach(rows -> planner.add(rows.with(feed.targets(rows.table()))));
    planner.advanceWatermark(tick);
    Counts planned = new Counts();
    for (PlannedBatch batch = planner.next(planned); batch != null; batch = planner.next(planned)) {
      planned.add("bytes", new WireWriter().put(batch).size());
    }
    return planned.get(Counts.BATCHED);
  }

  double dictionarySeconds() {
    return dictionarySeconds;
  }

  long mappedBytes() {
    return store.mappedBytes();
  }

  long sampledEdges() {
    return counts.get("sampled_edges");
  }
}
