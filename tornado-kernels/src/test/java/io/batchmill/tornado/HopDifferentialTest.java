package io.batchmill.tornado;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphOptions;
import io.batchmill.input.TextFields;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.HopBackEnd;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.kernel.Kernels;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.testing.RandomHistory;
import io.batchmill.testing.SkewedGraph;
import io.batchmill.window.Windows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the batches whose hops a device has sampled with those of the CPU. */
class HopDifferentialTest {
  @TempDir static Path folder;

  /** Run with -Dhistories=2000 for a longer search. */
  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("histories", 120));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomHistories(long seed) {
    RandomHistory history = new RandomHistory(seed);
    history.keys.remove("strategy");
    history.keys.remove("visibility", "before-target");
    history.keys.merge(
        "fanouts", 0, (given, unused) -> given.toString().contains("[]") ? List.of(2, 3) : given);
    history.keys.merge(
        "batch-size", 0, (given, unused) -> Math.max((int) given, history.updates.size() / 100));
    history.keys.put("shards", seed % 5 == 0 ? 64 : 3);
    assertSameOnBoth(
        history.keys,
        (int) (seed % 3),
        seed % 2 == 0 ? 7 : 1000,
        feed ->
            history.updates.forEach(
                update -> feed.add(update.tick(), update.time(), RandomHistory.fields(update))));
  }

  /**
   * Rows of thousands of edges, parallel edges, deletes across pages, and many partitions of nodes.
   */
  @ParameterizedTest
  @CsvSource({"10, pair, 0", "64, id, 0", "65, pair, 2", "-1, pair, 0", "10, none, 1"})
  void aSkewedGraph(int fanout, String exclude, int subtasks) {
    Map<String, Object> keys =
        Map.of(
            "fanouts",
            List.of(fanout, 3, 2),
            "exclude",
            exclude,
            "batch-size",
            300,
            "train-from",
            50);
    long uploadedBefore = uploadedBytes();
    assertThat(SkewedGraph.run(KernelChoice.TORNADO.open(), 40_000, subtasks, keys))
        .hasSizeGreaterThan(10)
        .isEqualTo(SkewedGraph.run(new CpuKernels(), 40_000, subtasks, keys));
    assertThat(uploadedBytes()).as("the device took part").isGreaterThan(uploadedBefore);
  }

  /** A node that is a target twice has two positions, and its neighbours find the first. */
  @Test
  void nodeTargets() {
    Counts counts =
        assertSameOnBoth(
            Map.of(
                "window",
                "10 ms",
                "task",
                "node",
                "fanouts",
                List.of(5, 2),
                "undirected",
                true,
                "batch-size",
                50,
                "targets",
                Map.of()),
            0,
            1000,
            feed -> {
              SplittableRandom random = new SplittableRandom(1);
              for (int row = 0; row < 2000; row++) {
                feed.add(
                    0,
                    0,
                    0,
                    new TextFields(
                        Map.of("src", SkewedGraph.node(random), "dst", SkewedGraph.node(random))));
                feed.add(
                    1,
                    10,
                    10,
                    new TextFields(Map.of("node", SkewedGraph.node(random), "label", "a")));
              }
            });
    assertThat(counts.get("sampled_edges")).isPositive();
  }

  /** A separate target hides an edge by its other end together with its id. */
  @Test
  void separateTargets() {
    Counts counts =
        assertSameOnBoth(
            Map.of(
                "window",
                "10 ms",
                "fanouts",
                List.of(5, 2),
                "exclude",
                "id",
                "undirected",
                true,
                "batch-size",
                50,
                "targets",
                Map.of()),
            0,
            1000,
            feed -> {
              SplittableRandom random = new SplittableRandom(1);
              for (int row = 0; row < 2000; row++) {
                TextFields edge =
                    new TextFields(
                        Map.of(
                            "src",
                            SkewedGraph.node(random),
                            "dst",
                            SkewedGraph.node(random),
                            "id",
                            "" + row % 7));
                feed.add(0, 0, 0, edge);
                feed.add(1, 10, 10, edge);
              }
            });
    assertThat(counts.get("excluded_edges")).isPositive();
  }

  private static long uploadedBytes() {
    return HopBackEnd.of(KernelChoice.TORNADO.open())
        .sampleHops(0, device -> device.traffic().uploadedBytes(), () -> 0L, done -> 1);
  }

  private static Counts assertSameOnBoth(
      Map<String, Object> keys, int subtasks, int segmentEdges, Consumer<InMemoryFeed> input) {

    List<InMemoryFeed> feeds = new ArrayList<>();
    long uploadedBefore = uploadedBytes();
    for (Kernels kernels : List.of(new CpuKernels(), KernelChoice.TORNADO.open())) {
      InMemoryFeed feed =
          new InMemoryFeed(
              InMemoryFeed.read(keys, GraphOptions::read),
              subtasks,
              () -> new SegmentFiles(folder, 7, segmentEdges),
              kernels);
      input.accept(feed);
      feed.close(Windows.END);
      while (feed.step(70)) {}
      feeds.add(feed);
    }
    assertThat(feeds.get(1).batches)
        .as("%s", keys)
        .usingElementComparator((a, b) -> Arrays.compare(a.bytes(), b.bytes()))
        .containsExactlyElementsOf(feeds.get(0).batches);
    assertThat(feeds.get(1).counts.byName()).isEqualTo(feeds.get(0).counts.byName());
    if (feeds.get(0).counts.get("sampled_edges") > 0) {
      assertThat(uploadedBytes()).as("the device took part").isGreaterThan(uploadedBefore);
    }
    return feeds.get(0).counts;
  }
}
