package io.batchmill.adjacency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.disk.LocalDiskException;
import io.batchmill.window.Windows;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class GraphStoreTest {
  private static final AdjacencySettings PLAIN =
      AdjacencySettings.plain(new Windows(1), AdjacencySettings.Duplicates.KEEP, Retention.NONE);

  @TempDir Path folder;
  private TestStore graph;
  private Map<String, byte[]> checkpointed = Map.of();
  private long tick;

  @BeforeEach
  void open() {
    graph = new TestStore(PLAIN, 1, () -> new SegmentFiles(folder));
  }

  @AfterEach
  void close() {
    graph.close();
  }

  /** Updates node 0, for the neighbours that a function gives. */
  private void apply(int operation, int count, IntToLongFunction neighbourOf) {
    graph.apply(tick++, operation, Column.constant(count, 0), Column.of(count, neighbourOf));
  }

  private long[] neighbours(int... ranks) {
    try (GraphSnapshot snapshot = graph.store.snapshot()) {
      return snapshot
          .neighbourhoods(Column.constant(1, 0), Column.constant(1, 0))
          .selectInAllRows(new int[] {0, ranks.length}, ranks)
          .read(EdgeField.NEIGHBOUR);
    }
  }

  /** Returns the bytes that were written since the last checkpoint. */
  private long checkpoint() {
    graph.store.save();
    Map<String, byte[]> state = graph.states.get(0).values();
    long written =
        state.entrySet().stream()
            .filter(entry -> entry.getValue() != checkpointed.get(entry.getKey()))
            .mapToLong(entry -> entry.getValue().length)
            .sum();
    checkpointed = new HashMap<>(state);
    return written;
  }

  @Test
  void anEdgeAddedToAHubOfFiveMillionRewritesNoneOfIt() {
    apply(EdgeUpdates.ADD, 5_000_000, i -> i);
    assertThat(checkpoint()).isGreaterThan(15_000_000);
    assertThat(graph.store.mappedBytes()).isBetween(13_000_000L, 16_000_000L);
    apply(EdgeUpdates.ADD, 1, i -> -5);
    assertThat(checkpoint()).isLessThan(1_000);
    apply(EdgeUpdates.DELETE, 2, i -> 1 + 4_500_000L * i);
    assertThat(checkpoint()).isLessThan(1_000);
    graph.restore();
    assertThat(neighbours(0, 1, 4_499_999, 4_500_000, 4_999_998))
        .containsExactly(0, 2, 4_500_000, 4_500_002, -5);
  }

  @Test
  void tinyWindowsLeaveFewSegmentsAndLittleState() {
    for (int window = 0; window < 3000; window++) {
      apply(EdgeUpdates.ADD, 1, i -> tick - 1);
      graph.store.save();
    }
    assertThat(graph.states.get(0).values()).hasSizeLessThan(200);
    assertThat(segments()).isLessThan(10);
    graph.restore();
    assertThat(neighbours(0, 1500, 2999)).containsExactly(0, 1500, 2999);
  }

  @Test
  void manyRowsOfOneSegmentAreReadInSeveralPasses() {
    graph.apply(tick++, EdgeUpdates.ADD, Column.of(9000, i -> i / 9), Column.range(1L << 40, 9000));
    int[] starts = IntStream.rangeClosed(0, 1000).map(row -> 9 * row).toArray();
    int[] ranks = IntStream.range(0, 9000).map(i -> i % 9).toArray();
    try (GraphSnapshot snapshot = graph.store.snapshot()) {
      Neighbourhoods rows =
          snapshot.neighbourhoods(Column.range(0, 1000), Column.constant(1000, 0));
      assertThat(rows.selectInAllRows(starts, ranks).readColumn(EdgeField.NEIGHBOUR).toLongs())
          .isEqualTo(Column.range(1L << 40, 9000).toLongs());
    }
  }

  @Test
  void theIndexOfAHubRulesOutMostNodesAndNoNeighbour() {
    apply(EdgeUpdates.ADD, 500, i -> 2L * i);
    boolean[] possible = new boolean[1000];
    try (GraphSnapshot snapshot = graph.store.snapshot()) {
      Column zeros = Column.constant(possible.length, 0);
      Neighbourhoods rows = snapshot.neighbourhoods(zeros, zeros);
      // These scans pay for the index.
      assertThat(LongStream.range(0, 20)).noneMatch(i -> rows.edgesOf(0).hasNeighbour(1, 0));
      rows.markPossibleLinks(LongStream.range(0, possible.length).toArray(), possible);
    }
    assertThat(IntStream.range(0, 500)).allMatch(i -> possible[2 * i]);
    assertThat(IntStream.range(0, 500).filter(i -> possible[2 * i + 1])).hasSizeLessThan(100);
  }

  private long segments() {
    return graph.store.size(Set.of(EdgeSetRole.SAMPLED)).segments();
  }

  @Test
  void segmentsThatAreReadOftenBecomeOne() {
    apply(EdgeUpdates.ADD, 1000, i -> i);
    apply(EdgeUpdates.ADD, 10, i -> -i);
    assertThat(graph.store.compactForReads()).isFalse();
    assertThat(segments()).isEqualTo(2);
    IntStream.range(0, 200).forEach(this::neighbours);
    assertThat(graph.store.compactForReads()).isTrue();
    assertThat(segments()).isEqualTo(1);
    assertThat(neighbours(999, 1009)).containsExactly(999, -9);
  }

  @Test
  void deletesShrinkTheStateAndFreeTheFiles() {
    apply(EdgeUpdates.ADD, 100_000, i -> i);
    assertThat(checkpoint()).isCloseTo(graph.store.storedBytes(), within(100L));
    try (GraphSnapshot before = graph.store.snapshot()) {
      apply(EdgeUpdates.DELETE, 99_000, i -> i);
      assertThat(graph.store.mappedBytes()).isGreaterThan(300_000);
      assertThat(before.neighbourhoods(Column.constant(1, 0), Column.constant(1, 0)).degree(0))
          .isEqualTo(100_000);
    }
    checkpoint();
    assertThat(graph.store.mappedBytes()).isZero();
    assertThat(graph.stateBytes()).isLessThan(3_000);
    assertThat(neighbours(0, 999)).containsExactly(99_000, 99_999);
  }

  @Test
  void aClosedSnapshotRefusesToBeRead() {
    GraphSnapshot snapshot = graph.store.snapshot();
    snapshot.close();
    assertThatThrownBy(snapshot::share).hasMessageContaining("closed");
    assertThatThrownBy(() -> snapshot.neighbourhoods(Column.range(0, 1), Column.range(0, 1)))
        .hasMessageContaining("closed");
  }

  @Test
  void nodesThatChurnLeaveNothingBehind() {
    AdjacencySettings settings =
        new AdjacencySettings(
            new Windows(1),
            AdjacencySettings.Duplicates.KEEP,
            new Retention(List.of(), 2),
            EdgeOrder.ARRIVAL,
            false,
            0,
            false,
            edgeSet -> 0,
            Set.of(EdgeField.values()));
    long[] peakState = new long[2];
    long[] peakMapped = new long[2];
    try (TestStore churning =
        new TestStore(settings, 2, () -> new SegmentFiles(folder, 100, 9999))) {
      for (int window = 0; window < 200; window++) {
        Column fresh = Column.range(1000L * window, 1000);
        churning.apply(window, EdgeUpdates.ADD, fresh, fresh);
        churning.store.save();
        int part = window < 20 ? 0 : 1;
        peakState[part] = Math.max(peakState[part], churning.stateBytes());
        peakMapped[part] =
            Math.max(peakMapped[part], churning.store.mappedBytes() + churning.nodes.mappedBytes());
      }
      NodeList.OfType nodes = churning.nodes.ofType(0, 0);
      assertThat(IntStream.range(0, nodes.size()).mapToLong(nodes::idAt).toArray())
          .isEqualTo(LongStream.range(197_000, 200_000).toArray());
    }
    assertThat(peakState[1]).isLessThan(peakState[0] * 5 / 4);
    assertThat(peakMapped[1]).isLessThan(peakMapped[0] * 5 / 4);
  }

  @Test
  void aDiskThatTakesNoFilesIsNamedAndTheCheckpointStillOpens() throws IOException {
    apply(EdgeUpdates.ADD, 10_000, i -> i);
    checkpoint();
    Files.delete(folder);
    assertThatThrownBy(() -> apply(EdgeUpdates.ADD, 10_000, i -> -i))
        .isInstanceOf(LocalDiskException.class)
        .hasMessageContainingAll(folder.toString(), "nothing is lost", "io.tmp.dirs");
    Files.createDirectory(folder);
    graph.reopen();
    assertThat(graph.store.size(Set.of(EdgeSetRole.SAMPLED)).edges()).isEqualTo(10_000);
  }

  /** A mapped file has no name, so this opens it while it is being written. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aDamagedFileIsNoticed() throws IOException {
    List<RandomAccessFile> opened = new ArrayList<>();
    IntFunction<PackedColumn> column =
        index -> {
          opened.add(openUnnamedFile());
          return PackedColumn.of(Column.range(0, 50), IndexSort.identity(50));
        };
    try (ColumnFile file = ColumnFile.of(folder, 1, column);
        RandomAccessFile disk = opened.get(0)) {
      file.verify();
      disk.write(7);
      assertThatThrownBy(file::verify)
          .isInstanceOf(LocalDiskException.class)
          .hasMessageContainingAll("damaged", "nothing is lost");
    }
  }

  private RandomAccessFile openUnnamedFile() {
    try {
      for (File handle : new File("/proc/self/fd").listFiles()) {
        if (handle.exists() && Files.readSymbolicLink(handle.toPath()).startsWith(folder)) {
          return new RandomAccessFile(handle, "rw");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new AssertionError("no file is open in " + folder);
  }
}
