package io.batchmill.benchmarks;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.NodeList;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.feed.Splits;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.random.Permutation;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.sampling.GraphView;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.sampling.SamplingStep;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * Measures how the time of draws and updates depends on a node's degree. Both graphs have the same
 * number of edges, so that the processor's caches favour neither.
 */
final class HubBenchmarks {
  private static final int EDGES = 4_000_000;
  private static final int WINDOWS = 20;
  private static final int ROWS = 1_000;

  private final GraphFeed feed;
  private final GraphLayout layout;
  private final GraphStore store;
  private final NodeList noNodes = new NodeList(new SegmentFiles(CoreGraphFeed.FOLDER));
  private final int hubs;
  private final SplittableRandom random = new SplittableRandom(1);
  private long tick;
  private int updated;

  private HubBenchmarks(Map<String, Object> keys, int degree) {
    Map<String, Object> all = new HashMap<>(keys);
    all.putAll(Map.of("window", "1 s", "fanouts", List.of(10)));
    feed = CoreGraphFeed.feedOf(all);
    layout = new GraphLayout(feed);
    store = CoreGraphFeed.storeOf(feed);
    hubs = EDGES / degree;
    for (int window = 0; window < WINDOWS; window++) {
      apply(EdgeUpdates.ADD, Column.range((long) window * EDGES / WINDOWS, EDGES / WINDOWS));
    }
  }

  static void print() throws Exception {
    compare("recent", Map.of("strategy", "recent"), HubBenchmarks::draws);
    compare("weighted", Map.of("strategy", "weighted"), HubBenchmarks::draws);
    compare("before-target", Map.of("visibility", "before-target"), HubBenchmarks::draws);
    compare(
        "before-target-recent",
        Map.of("visibility", "before-target", "strategy", "recent"),
        HubBenchmarks::draws);
    compare("delete", Map.of(), graph -> graph.updates(EdgeUpdates.DELETE));
    compare("last", Map.of("duplicates", "last"), graph -> graph.updates(EdgeUpdates.ADD));
    compare("sum", Map.of("duplicates", "sum"), graph -> graph.updates(EdgeUpdates.ADD));
  }

  /** Alternates between the graphs, and prints the CPU seconds of one operation on each. */
  private static void compare(
      String name, Map<String, Object> keys, Function<HubBenchmarks, Meter.Work> workOf)
      throws Exception {
    List<HubBenchmarks> graphs =
        List.of(new HubBenchmarks(keys, 1_000), new HubBenchmarks(keys, 1_000_000));
    List<Meter.Work> works = graphs.stream().map(workOf).toList();
    double[][] seconds = new double[2][7];
    for (int round = -3; round < seconds[0].length; round++) {
      for (int i = 0; i < 2; i++) {
        double start = Meter.threadSeconds();
        long done = 0;
        for (int call = 0; call < 50; call++) {
          done += works.get(i).run();
        }
        seconds[i][Math.max(0, round)] = (Meter.threadSeconds() - start) / done;
      }
    }
    Meter.print(name + "-small", seconds[0]);
    Meter.print(name + "-large", seconds[1]);
    graphs.forEach(graph -> graph.store.close());
  }

  /** Edge e leads from a node of its own to the hub e mod {@code hubs}. */
  private Table rows(int operation, Column edges, Column times) {
    Column[] columns = new Column[EdgeColumns.COLUMNS];
    Arrays.fill(columns, Column.constant(edges.size(), 0));
    columns[RowBlock.TIME] = times;
    columns[RowBlock.POSITION] = Column.range(0, edges.size());
    columns[EdgeColumns.OPERATION] = Column.constant(edges.size(), operation);
    columns[EdgeColumns.SRC] = edges.map(edge -> EDGES + edge);
    columns[EdgeColumns.DST] = edges.map(edge -> edge % hubs);
    columns[EdgeColumns.ID] = edges;
    columns[EdgeColumns.WEIGHT] =
        Column.of(edges.size(), row -> Float.floatToIntBits(random.nextFloat(1, 100)));
    return Table.of(columns);
  }

  private void apply(int operation, Column edges) {
    Column times = Column.of(edges.size(), row -> tick + 1000L * row / edges.size());
    ShardUpdates.emit(layout.updates(rows(operation, edges, times)), tick, store::add);
    store.advanceTo(tick, none -> {});
    tick += 1000;
  }

  /** Each call deletes or replaces other edges, spread over the whole graph. */
  private Meter.Work updates(int operation) {
    return () -> {
      apply(operation, Column.of(ROWS, row -> Permutation.at(1, EDGES, updated + row)));
      updated += ROWS;
      long edges = store.size(Set.of(EdgeSetRole.SAMPLED)).edges();
      BatchCheck.require(
          edges == (operation == EdgeUpdates.ADD ? EDGES : EDGES - updated), "each finds its edge");
      return ROWS;
    };
  }

  /** Each call draws for the targets of many batches, at times in the second half of the input. */
  private Meter.Work draws() {
    SamplingStep hop = SamplingStep.of(feed).get(0);
    Queue<SamplingRequest> requests = new ArrayDeque<>();
    for (int request = 0; request < 50; request++) {
      List<Table> parts = new ArrayList<>();
      for (int batch = 0; batch < ROWS; batch++) {
        Table target =
            rows(
                EdgeUpdates.ADD,
                Column.constant(1, random.nextInt(EDGES)),
                Column.constant(1, random.nextLong(tick / 2, tick)));
        PlannedBatch planned =
            new PlannedBatch(
                0,
                Splits.TRAIN,
                0,
                0,
                random.nextLong(),
                new RowBlock(tick, target, DictionarySlice.NONE));
        parts.add(hop.request(PartialSubgraph.of(planned)).rows());
      }
      requests.add(new SamplingRequest(0, tick, 0, 1, Table.concat(parts)));
    }
    return () -> {
      requests.add(requests.element());
      try (GraphSnapshot snapshot = store.snapshot()) {
        SamplingResponse drawn =
            hop.respond(requests.remove(), new GraphView(snapshot, noNodes), new CpuKernels());
        BatchCheck.require(drawn.edges().size() == 10 * ROWS, "each hub gets its fanout");
      }
      return ROWS;
    };
  }
}
