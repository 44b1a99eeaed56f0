package io.batchmill.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.disk.LocalDiskException;
import io.batchmill.feed.Feed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.window.Windows;
import io.batchmill.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchPlannerTest {
  private static final int ALWAYS_ON_HEAP = Integer.MAX_VALUE;
  private static final int WINDOW = 1000;

  @TempDir Path folder;

  /** A planner, with the state and the output that outlive it. */
  private static final class Run implements AutoCloseable {
    final HeapKeyValueState state = new HeapKeyValueState();
    final Counts counts = new Counts();
    final List<PlannedBatch> batches = new ArrayList<>();
    final Feed feed;
    final int maxHeapRows;
    Path folder;
    BatchPlanner planner;

    Run(Feed feed, Path folder, int maxHeapRows) {
      this.feed = feed;
      this.folder = folder;
      this.maxHeapRows = maxHeapRows;
      this.planner = open();
    }

    private BatchPlanner open() {
      return new BatchPlanner(feed, new CpuKernels(), new StateStore(state), folder, maxHeapRows);
    }

    void restore() {
      planner.close();
      planner = open();
    }

    /** Plans all that is due. It saves between slices, and may restore there or after a batch. */
    void drain(
        long watermark, BooleanSupplier restoresAmidSort, BooleanSupplier restoresAfterBatch) {
      while (true) {
        planner.advanceWatermark(watermark);
        boolean sorting = planner.prepareSlice(counts);
        if (!sorting && !step()) {
          return;
        }
        planner.save();
        if ((sorting ? restoresAmidSort : restoresAfterBatch).getAsBoolean()) {
          restore();
          assertThat(planner.next(counts)).as("a batch before the watermark is back").isNull();
        }
      }
    }

    void drain(long watermark) {
      planner.advanceWatermark(watermark);
      while (step()) {}
    }

    boolean step() {
      PlannedBatch batch = planner.next(counts);
      return batch != null && batches.add(batch);
    }

    List<String> output() {
      return batches.stream()
          .map(batch -> HexFormat.of().formatHex(new WireWriter().put(batch).toBytes()))
          .toList();
    }

    @Override
    public void close() {
      planner.close();
    }
  }

  private static Feed feed(Map<String, ?> keys) {
    Map<String, Object> all = new HashMap<>(keys);
    all.put("window", WINDOW + " ms");
    return InMemoryFeed.read(all, GraphOptions::read);
  }

  private static Feed randomFeed(Random random) {
    return feed(
        Map.of(
            "seed",
            random.nextInt(),
            "batch-size",
            5 + random.nextInt(40),
            "shuffle",
            random.nextBoolean(),
            "remainder",
            random.nextBoolean() ? "emit" : "drop",
            "epochs",
            1 + random.nextInt(2),
            "splits",
            random.nextBoolean()
                ? Map.of("train", 1)
                : Map.of("test", 0.2, "train", 0.6, "val", 0.2)));
  }

  /** Blocks of several partitions, in any order. Times may be late, and they repeat. */
  private static List<RowBlock> randomPane(Random random, Feed feed, long tick, int blockCount) {
    int splits = feed.settings().splits().names().size();
    int firstGroup = random.nextInt(3);
    int groups = 1 + random.nextInt(3);
    int timeRange = List.of(1, 20, 3 * WINDOW).get(random.nextInt(3));
    List<RowBlock> blocks = new ArrayList<>();
    for (int block = 0; block < blockCount; block++) {
      int size = 1 + random.nextInt(40);
      Table table =
          Table.of(
              Column.of(size, row -> tick + WINDOW - 1 - random.nextInt(timeRange)),
              Column.range(RowBlock.position(random.nextInt(3), tick * 10 + block * 40L), size),
              Column.of(size, row -> random.nextInt(splits)),
              Column.of(size, row -> firstGroup + random.nextInt(groups)),
              Column.of(size, row -> random.nextLong()),
              Column.constant(size, -7));
      Map<Integer, String> names = new HashMap<>();
      Arrays.stream(table.column(RowBlock.GROUP).toInts()).forEach(id -> names.put(id, "r" + id));
      blocks.add(
          new RowBlock(tick, table, new DictionarySlice(Map.of("relation", (int) tick), names)));
    }
    Collections.shuffle(blocks, random);
    return blocks;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 100})
  void panesOnDiskGiveTheBatchesAndCountsOfPanesOnTheHeap(int percentOfStepsRestored) {
    for (int seed = 0; seed < (percentOfStepsRestored == 100 ? 25 : 60); seed++) {
      Random random = new Random(seed * 1000L + percentOfStepsRestored);
      Feed feed = randomFeed(random);
      try (Run heap = new Run(feed, folder.resolve("absent"), ALWAYS_ON_HEAP);
          Run disk = new Run(feed, folder, 20 + random.nextInt(200))) {
        int windows = 1 + random.nextInt(4);
        for (int window = 0; window < windows; window++) {
          long tick = (long) window * WINDOW;
          for (RowBlock block : randomPane(random, feed, tick, 1 + random.nextInt(8))) {
            heap.planner.add(block);
            disk.planner.add(block);
          }
          if (window == windows - 1 || random.nextBoolean()) {
            boolean idle = random.nextInt(5) == 0;
            long watermark = window == windows - 1 ? Windows.END : idle ? tick : tick + WINDOW - 1;
            heap.drain(watermark);
            disk.drain(
                watermark,
                () -> random.nextInt(2000) < percentOfStepsRestored,
                () -> random.nextInt(100) < percentOfStepsRestored);
          }
        }
        assertThat(disk.output()).as("seed %d", seed).isEqualTo(heap.output());
        assertThat(disk.counts.byName()).isEqualTo(heap.counts.byName());
        assertThat(disk.planner.isWithinPane()).isFalse();
        disk.planner.save();
        assertThat(disk.state.values().keySet()).noneMatch(name -> name.startsWith("waiting/"));
      }
    }
  }

  @Test
  void aLargePaneIsSortedInSlicesWhileLaterWindowsArrive() {
    Feed feed = feed(Map.of("batch-size", 16));
    Random random = new Random(1);
    try (Run heap = new Run(feed, folder, ALWAYS_ON_HEAP);
        Run disk = new Run(feed, folder, 200)) {
      List<RowBlock> blocks = new ArrayList<>(randomPane(random, feed, 0, 200));
      int rows = blocks.stream().mapToInt(block -> block.table().size()).sum();
      blocks.forEach(disk.planner::add);
      disk.planner.advanceWatermark(WINDOW - 1);
      int slices = 0;
      for (; disk.planner.prepareSlice(disk.counts); slices++) {
        assertThat(disk.planner.isWithinPane()).isFalse();
        List<RowBlock> later = randomPane(random, feed, (slices + 1L) * WINDOW, 1);
        later.forEach(disk.planner::add);
        blocks.addAll(later);
        disk.planner.save();
      }
      assertThat(slices).isGreaterThan(2 * rows / 240);
      assertThat(disk.planner.isWithinPane()).isTrue();
      assertThat(disk.planner.backlog())
          .as("the open pane is no backlog")
          .isBetween(1L, slices * 110L);

      blocks.forEach(heap.planner::add);
      heap.drain(Windows.END);
      disk.drain(Windows.END);
      assertThat(disk.output()).isEqualTo(heap.output());
    }
  }

  @Test
  void aFailedDiskIsAClearErrorThatLosesNothing() {
    Feed feed = feed(Map.of("batch-size", 16));
    try (Run heap = new Run(feed, folder, ALWAYS_ON_HEAP);
        Run disk = new Run(feed, folder.resolve("absent"), 50)) {
      List<RowBlock> blocks = randomPane(new Random(2), feed, 0, 10);
      blocks.forEach(heap.planner::add);
      blocks.forEach(disk.planner::add);
      disk.planner.save();
      assertThatThrownBy(() -> disk.drain(Windows.END))
          .isInstanceOf(LocalDiskException.class)
          .hasMessageContaining("absent");

      disk.folder = folder;
      disk.restore();
      disk.drain(Windows.END);
      heap.drain(Windows.END);
      assertThat(disk.output()).isNotEmpty().isEqualTo(heap.output());
    }
  }

  @Test
  void filesAreFreedAfterAPanesLastBatchAndOnClose() throws IOException {
    Path maps = Path.of("/proc/self/maps");
    assumeTrue(Files.exists(maps));
    Feed feed = feed(Map.of("batch-size", 16));
    try (Run run = new Run(feed, folder, 50)) {
      IntStream.of(0, WINDOW)
          .forEach(tick -> randomPane(new Random(3), feed, tick, 10).forEach(run.planner::add));
      run.drain(WINDOW - 1);
      assertThat(Files.readString(maps)).doesNotContain(folder.toString());
      run.planner.advanceWatermark(Windows.END);
      run.step();
      assertThat(Files.readString(maps)).contains(folder.toString());
    }
    assertThat(Files.readString(maps)).doesNotContain(folder.toString());
  }
}
