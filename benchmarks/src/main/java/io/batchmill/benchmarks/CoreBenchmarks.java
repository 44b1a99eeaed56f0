package io.batchmill.benchmarks;

import io.batchmill.kernel.CpuKernels;
import io.batchmill.sparse.EdgeExcluder;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Measures the core classes alone, on one thread. */
final class CoreBenchmarks {
  private static final int WINDOWS = 100;

  /** 100,000 edges, since each pair is seen from both ends. */
  private static final int PAIRS_PER_UPDATE = 50_000;

  private CoreBenchmarks() {}

  static void sampler() throws Exception {
    CoreGraphFeed graph = new CoreGraphFeed(CoreGraphFeed.KEYS);
    graph.load(Rmat.STANDARD, WINDOWS);
    printEdgeRates("sampler", graph);
    check(graph, Rmat.STANDARD.pairs());
  }

  /** Each pair of a batch gets its latest neighbours before its own time. */
  static void temporal() throws Exception {
    Map<String, Object> keys = new HashMap<>(CoreGraphFeed.KEYS);
    keys.putAll(
        Map.of(
            "visibility", "before-target", "strategy", "recent", "edge-fields", List.of("time")));
    CoreGraphFeed graph = new CoreGraphFeed(keys);
    IntStream.Builder times = IntStream.builder();
    for (int window = 0; window < WINDOWS; window++) {
      long[] pairs = Rmat.STANDARD.window(window, WINDOWS);
      IntUnaryOperator millis = index -> index * 1000 / pairs.length;
      graph.add(pairs, millis);
      for (int i = 0; i < pairs.length; i++) {
        times.add(1000 * window + millis.applyAsInt(i));
      }
    }
    printEdgeRates("temporal", graph);
    TemporalCheck check = new TemporalCheck(Rmat.STANDARD, times.build().toArray());
    for (int batch = 0; batch < 5; batch++) {
      check.check(graph.sample());
    }
  }

  private static void printEdgeRates(String name, CoreGraphFeed graph) throws Exception {
    long[] batches = {0};
    Meter.printRates(
        name,
        10,
        7,
        1.5,
        () -> {
          long before = graph.sampledEdges();
          graph.sample();
          batches[0]++;
          return graph.sampledEdges() - before;
        });
    Meter.print(name + "-edges", (double) graph.sampledEdges() / batches[0]);
  }

  private static void check(CoreGraphFeed graph, int pairs) {
    BatchCheck check = new BatchCheck(LongStream.range(0, pairs).map(Rmat.STANDARD::pair));
    for (int batch = 0; batch < 5; batch++) {
      check.check(graph.sample());
    }
  }

  /** Prints the mean CPU seconds to add a window and sample a batch, over a hundred windows. */
  static void update(String name, Rmat base) throws Exception {
    CoreGraphFeed graph = new CoreGraphFeed(CoreGraphFeed.KEYS);
    graph.load(base, WINDOWS);
    Meter.rate(15, () -> graph.sample().length);
    List<long[]> windows =
        LongStream.range(0, WINDOWS)
            .mapToObj(
                window -> base.pairs(base.pairs() + window * PAIRS_PER_UPDATE, PAIRS_PER_UPDATE))
            .toList();
    double start = Meter.cpuSeconds();
    for (long[] pairs : windows) {
      graph.add(pairs);
      graph.sample();
    }
    Meter.print(name, (Meter.cpuSeconds() - start) / WINDOWS);
    if (base.equals(Rmat.STANDARD)) {
      check(graph, base.pairs() + WINDOWS * PAIRS_PER_UPDATE);
    }
  }

  /** The ids are drawn from the range of the standard graph's edge ids, as on numpy's side. */
  static void exclusion() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    long[] ids = random.longs(1_000_000, 0, 1 << 24).toArray();
    long[] hidden = random.ints(2_000, 0, ids.length).mapToLong(index -> ids[index]).toArray();
    EdgeExcluder excluder = new EdgeExcluder(new CpuKernels());
    Supplier<byte[]> keep =
        () -> {
          long[] sorted = hidden.clone();
          Arrays.sort(sorted);
          return excluder.keep(
              ids, new int[] {0, ids.length}, 1, sorted, new int[] {0}, new int[] {sorted.length});
        };
    Meter.printRates("exclusion", 2, 7, 0.5, () -> keep.get().length > 0 ? ids.length : 0);
    LongSet expected = new LongOpenHashSet(hidden);
    byte[] kept = keep.get();
    BatchCheck.require(
        IntStream.range(0, ids.length).allMatch(i -> (kept[i] == 0) == expected.contains(ids[i])),
        "exactly the hidden ids go");
  }
}
