package io.batchmill.testing;

import io.batchmill.graph.GraphOptions;
import io.batchmill.input.TextFields;
import io.batchmill.kernel.Kernels;
import io.batchmill.window.Windows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A feed with hubs, parallel edges and deletes, on which back ends are compared. */
public final class SkewedGraph {
  private SkewedGraph() {}

  public static String node(SplittableRandom random) {
    return Long.toString(1_000_003 * (long) (Math.pow(random.nextDouble(), 4) * 5000));
  }

  /** Adds seven thousand rows to each window of 10 ms. */
  private static void addRows(InMemoryFeed feed, int rows) {
    SplittableRandom random = new SplittableRandom(rows);
    for (int row = 0; row < rows; row++) {
      feed.add(
          row / 700,
          new TextFields(
              Map.of(
                  "src",
                  node(random),
                  "dst",
                  node(random),
                  "op",
                  row % 50 == 0 ? "delete" : "add")));
    }
  }

  /** Returns a hash of each batch and of the counts. The keys replace those of two plain hops. */
  public static List<Integer> run(
      Kernels kernels, int rows, int subtasks, Map<String, Object> keys) {
    Map<String, Object> all =
        new HashMap<>(
            Map.of(
                "window",
                "10 ms",
                "fanouts",
                List.of(10, 3),
                "undirected",
                true,
                "negatives",
                1,
                "batch-size",
                100,
                "shards",
                2));
    all.putAll(keys);
    InMemoryFeed feed =
        new InMemoryFeed(
            InMemoryFeed.read(all, GraphOptions::read), subtasks, InMemoryFeed::onHeap, kernels);
    addRows(feed, rows);
    feed.close(Windows.END);
    while (feed.step(70)) {}
    return Stream.concat(
            feed.batches.stream().map(batch -> Arrays.hashCode(batch.bytes())),
            Stream.of(feed.counts.byName().hashCode()))
        .toList();
  }
}
