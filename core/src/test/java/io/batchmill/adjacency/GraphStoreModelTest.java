package io.batchmill.adjacency;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.window.Windows;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the store against a {@link ListGraph} under random updates and random settings. */
class GraphStoreModelTest {
  private static final long WINDOW = 10;

  @TempDir Path folder;
  private SplittableRandom random;
  private AdjacencySettings settings;
  private long[] nodeIds;
  private final List<ListGraph.Edge> added = new ArrayList<>();

  /** A snapshot, with what it must show for as long as it is open. */
  private record Held(
      GraphSnapshot snapshot,
      Map<Long, List<ListGraph.Edge>> rows,
      Map<Long, List<ListGraph.Edge>> atWindowStart) {}

  /** Run with -Dstores=5000 for a longer search. */
  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("stores", 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everySnapshotKeepsShowingWhatTheModelHad(long seed) throws Exception {
    random = new SplittableRandom(seed);
    settings = randomSettings();
    long spread = any(1L, -7L, Long.MAX_VALUE / 19);
    nodeIds = LongStream.range(0, any(1, 4, 30)).map(node -> node * spread).toArray();
    int maxSegment = any(5, 60, 5000);
    int maxPerTick = any(4, 40, 400);
    boolean restoresAlways = random.nextBoolean();
    List<SegmentFiles> files = new ArrayList<>();
    ListGraph model = new ListGraph(settings);
    Deque<Held> held = new ArrayDeque<>();
    List<Future<?>> reads = new ArrayList<>();
    ExecutorService readers = Executors.newFixedThreadPool(2);
    Supplier<SegmentFiles> newFiles =
        () -> {
          files.add(new SegmentFiles(folder, 5, maxPerTick > 100 ? 5000 : maxSegment));
          return files.get(files.size() - 1);
        };
    try (TestStore graph = new TestStore(settings, any(1, 3), newFiles)) {
      Map<Long, List<ListGraph.Edge>> atWindowStart = Map.of();
      long tick = -3 * WINDOW;
      for (int step = 0; step < 20; step++) {
        model.enterWindow(settings.windows().start(tick));
        atWindowStart = tick % WINDOW == 0 ? model.rows() : atWindowStart;
        addUpdates(tick, random.nextInt(maxPerTick), graph, model);
        if (random.nextInt(4) == 0) {
          graph.restore();
        }
        graph.advanceTo(tick);
        if (restoresAlways) {
          graph.restore();
          graph.advanceTo(tick);
        }
        graph.store.compactForReads();
        held.add(new Held(graph.store.snapshot(), model.rows(), atWindowStart));
        checkNodes(graph.nodes, held.getLast().rows.keySet());
        for (Held open : List.of(held.getFirst(), held.getLast())) {
          open.snapshot.share();
          reads.add(readers.submit(() -> checkAndClose(open)));
        }
        if (random.nextInt(3) == 0) {
          checkAndClose(held.removeFirst());
        }
        boolean nextPane = random.nextInt(4) == 0 && (tick + 1) % WINDOW != 0;
        tick = nextPane ? tick + 1 : settings.windows().start(tick) + WINDOW * any(1, 1, 3);
      }
    } finally {
      readers.shutdown();
    }
    for (Future<?> read : reads) {
      read.get();
    }
    held.forEach(this::checkAndClose);
    assertThat(files).allMatch(each -> each.mappedBytes() == 0);
    assertThat(folder).isEmptyDirectory();
  }

  private AdjacencySettings randomSettings() {
    boolean soft = random.nextBoolean();
    return new AdjacencySettings(
        new Windows(WINDOW),
        soft ? AdjacencySettings.Duplicates.KEEP : any(AdjacencySettings.Duplicates.values()),
        any(Retention.NONE, new Retention(List.of(), 35), new Retention(List.of(0L, -1L), -1)),
        soft ? any(EdgeOrder.TIME, EdgeOrder.WEIGHT_CLASS) : any(EdgeOrder.values()),
        soft,
        soft ? any(0, 25) : 0,
        !soft && random.nextBoolean(),
        edgeSet -> 0,
        Set.of(EdgeField.values()));
  }

  private void addUpdates(long tick, int count, TestStore graph, ListGraph model) {
    long start = settings.windows().start(tick);
    double deletes = any(0.0, 0.1, 0.6);
    List<Integer> operations = new ArrayList<>();
    List<ListGraph.Edge> updates = new ArrayList<>();
    for (long time :
        LongStream.generate(() -> start + random.nextLong(random.nextInt(8) == 0 ? -50 : 0, WINDOW))
            .limit(count)
            .sorted()
            .toArray()) {
      boolean isDelete = !added.isEmpty() && random.nextDouble() < deletes;
      ListGraph.Edge edge =
          isDelete
              ? added.get(random.nextInt(added.size()))
              : new ListGraph.Edge(
                  nodeIds[random.nextInt(1 + random.nextInt(nodeIds.length))],
                  random.nextLong(any(3L, 200L)) << any(0, 0, 50),
                  random.nextInt(2),
                  random.nextLong(-20, 20),
                  any(0f, 0.1f, 1f, 1.5f, 9f),
                  0,
                  0);
      edge =
          new ListGraph.Edge(
              edge.node(), edge.neighbour(), edge.relation(), edge.id(), edge.weight(), time, 0);
      operations.add(
          isDelete ? any(EdgeUpdates.DELETE, EdgeUpdates.DELETE_BY_ID) : EdgeUpdates.ADD);
      updates.add(edge);
      model.apply(operations.get(operations.size() - 1), edge);
      if (!isDelete) {
        added.add(edge);
      }
    }
    model.enterWindow(start);
    graph.add(tick, operations, updates);
  }

  private void checkNodes(NodeList nodes, Set<Long> withEdges) {
    NodeList.OfType listed = nodes.ofType(0, 1);
    assertThat(IntStream.range(0, listed.size()).mapToObj(listed::idAt))
        .containsExactlyInAnyOrderElementsOf(
            settings.retention().isLimited()
                ? withEdges
                : added.stream().map(ListGraph.Edge::node).distinct().toList());
  }

  private void checkAndClose(Held held) {
    Column nodes = Column.of(nodeIds);
    Column edgeSets = Column.constant(nodeIds.length, 0);
    try (GraphSnapshot snapshot = held.snapshot) {
      check(snapshot.neighbourhoods(nodes, edgeSets), held.rows);
      if (settings.order() == EdgeOrder.TIME) {
        checkTails(snapshot.neighbourhoods(nodes, edgeSets), held.rows);
      }
      if (settings.keepsWindowStart()) {
        check(snapshot.neighbourhoodsAtWindowStart(nodes, edgeSets), held.atWindowStart);
      }
    }
  }

  private void check(Neighbourhoods found, Map<Long, List<ListGraph.Edge>> rows) {
    for (int row = 0; row < nodeIds.length; row++) {
      long node = nodeIds[row];
      List<ListGraph.Edge> expected = rows.getOrDefault(node, List.of());
      NodeEdges edges = found.edgesOf(row);
      List<ListGraph.Edge> byRank =
          IntStream.range(0, found.degree(row))
              .mapToObj(r -> read(node, edges, edges.at(r)))
              .toList();
      assertThat(byRank).isEqualTo(expected);
      checkLinks(edges, expected);
      if (settings.order() == EdgeOrder.ARRIVAL) {
        int[] ranks = IndexSort.identity(expected.size());
        assertThat(
                found
                    .select(new int[] {row}, new int[] {0, ranks.length}, ranks)
                    .read(EdgeField.ID))
            .isEqualTo(expected.stream().mapToLong(ListGraph.Edge::id).toArray());
      } else if (settings.order() == EdgeOrder.TIME && !expected.isEmpty()) {
        long time = expected.get(expected.size() / 2).time();
        assertThat(fromTheEnd(node, edges.before(time)))
            .isEqualTo(expected.stream().filter(edge -> edge.time() < time).toList());
      } else if (settings.order() == EdgeOrder.WEIGHT_CLASS) {
        assertThat(
                edges.byWeightClass().values().stream()
                    .map(part -> fromTheEnd(node, part))
                    .toList())
            .isEqualTo(
                List.copyOf(
                    expected.stream()
                        .collect(
                            Collectors.groupingBy(
                                edge -> Math.getExponent(edge.weight()),
                                TreeMap::new,
                                Collectors.toList()))
                        .values()));
      }
    }
  }

  /** Each row keeps the edges before the time of a random one, and selects its tail of those. */
  private void checkTails(Neighbourhoods found, Map<Long, List<ListGraph.Edge>> rows) {
    long[] limits = new long[nodeIds.length];
    List<List<ListGraph.Edge>> earlier = new ArrayList<>();
    for (int row = 0; row < limits.length; row++) {
      List<ListGraph.Edge> all = rows.getOrDefault(nodeIds[row], List.of());
      long limit = all.isEmpty() ? 0 : all.get(random.nextInt(all.size())).time() + row % 2;
      limits[row] = limit;
      earlier.add(all.stream().filter(edge -> edge.time() < limit).toList());
    }
    found.keepBefore(Column.of(limits));
    EdgeSelection selection =
        found.newSelection(IntStream.range(0, limits.length).map(row -> 1 + row % 5).toArray());
    List<ListGraph.Edge> expected = new ArrayList<>();
    for (int row = 0; row < limits.length; row++) {
      List<ListGraph.Edge> edges = earlier.get(row);
      assertThat(found.degree(row)).isEqualTo(edges.size());
      if (selection.hasTail(row)) {
        selection.addTail();
        expected.addAll(edges.subList(Math.max(0, edges.size() - 1 - row % 5), edges.size()));
      } else {
        selection.skip();
      }
    }
    assertThat(expected).allMatch(edge -> edge.deletedAt() == ListGraph.LIVE);
    assertThat(selection.finish().readColumn(EdgeField.ID).toLongs())
        .isEqualTo(expected.stream().mapToLong(ListGraph.Edge::id).toArray());
  }

  private static void checkLinks(NodeEdges edges, List<ListGraph.Edge> expected) {
    assertThat(LongStream.range(0, 200).filter(other -> edges.hasNeighbour(other, 1)).toArray())
        .isEqualTo(
            expected.stream()
                .filter(edge -> edge.relation() == 1 && edge.deletedAt() == ListGraph.LIVE)
                .mapToLong(ListGraph.Edge::neighbour)
                .filter(other -> other < 200)
                .distinct()
                .sorted()
                .toArray());
  }

  private static List<ListGraph.Edge> fromTheEnd(long node, NodeEdges edges) {
    Deque<ListGraph.Edge> all = new ArrayDeque<>();
    for (long edge = edges.removeLast(); edge != NodeEdges.NO_EDGE; edge = edges.removeLast()) {
      all.addFirst(read(node, edges, edge));
    }
    return List.copyOf(all);
  }

  private static ListGraph.Edge read(long node, NodeEdges edges, long edge) {
    return new ListGraph.Edge(
        node,
        edges.get(EdgeField.NEIGHBOUR, edge),
        (int) edges.get(EdgeField.RELATION, edge),
        edges.get(EdgeField.ID, edge),
        Float.intBitsToFloat((int) edges.get(EdgeField.WEIGHT, edge)),
        edges.get(EdgeField.TIME, edge),
        edges.deletedAt(edge));
  }

  @SafeVarargs
  private <T> T any(T... values) {
    return values[random.nextInt(values.length)];
  }
}
