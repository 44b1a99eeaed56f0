package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable CSR: a {@link RowTable} and one flat column for each of {@link EdgeRows}. An edge is
 * addressed by its offset in the columns. Any number of threads may read a segment.
 */
final class Segment implements AutoCloseable {
  /** A shorter row is scanned faster than it is searched. */
  private static final int MAX_SCANNED_ROW = 128;

  /** Indexing an edge costs about as much as scanning past this many. */
  private static final int SCANS_PER_INDEXED_EDGE = 16;

  final RowTable rowTable;
  final int size;
  final int nodeCount;
  final FeatureColumn features;
  private final ColumnFile columns;
  private final @Nullable Path folder;
  private volatile @Nullable NeighbourIndex neighbourIndex;
  private volatile @Nullable Boolean allLiveAndInOrder;
  private @Nullable ColumnFile expiryOrder;
  private final AtomicLong scannedInLongRows = new AtomicLong();

  /**
   * Writes a segment.
   *
   * @param folder where its files go, or null for the heap
   * @param nodes in order of {@link RowTable#sortKey}
   * @param ends where each node's edges end
   */
  Segment(
      @Nullable Path folder,
      LongArrayList nodes,
      IntArrayList ends,
      int featureCount,
      IntFunction<PackedColumn> columnOf) {
    RowTable onHeap = RowTable.of(nodes, ends);
    this.folder = folder;
    this.size = ends.getInt(ends.size() - 1);
    this.nodeCount = nodes.size();
    this.columns =
        ColumnFile.of(
            folder,
            EdgeRows.FEATURES + 1,
            index -> index == EdgeRows.NODE ? onHeap.slots() : columnOf.apply(index));
    this.features = FeatureColumn.of(featureCount, columns.column(EdgeRows.FEATURES));
    this.rowTable = onHeap.movedTo(columns.column(EdgeRows.NODE));
  }

  PackedColumn column(int index) {
    return columns.column(index);
  }

  long get(EdgeField field, int offset) {
    return column(field.index).get(offset);
  }

  long time(int offset) {
    return get(EdgeField.TIME, offset);
  }

  int weightClass(int offset) {
    return EdgeOrder.weightClass(get(EdgeField.WEIGHT, offset));
  }

  long sequence(int offset) {
    return column(EdgeRows.SEQUENCE).get(offset);
  }

  /** Returns when an edge was soft-deleted, or {@code Long.MAX_VALUE} if it was not. */
  long deletedAt(int offset) {
    long lifetime = column(EdgeRows.LIFETIME).get(offset);
    return lifetime == 0 ? Long.MAX_VALUE : time(offset) + lifetime - 1;
  }

  /** Whether some edges are in order of arrival, and none of them is soft-deleted. */
  boolean areLiveAndInOrder(int from, int to) {
    PackedColumn lifetimes = column(EdgeRows.LIFETIME);
    for (int at = from; at < to && !lifetimes.holdsOnly(0); at++) {
      if (lifetimes.get(at) != 0) {
        return false;
      }
    }
    return column(EdgeRows.SEQUENCE).ascends(from, to);
  }

  /** Whether every whole row {@link #areLiveAndInOrder}. The first call reads them to find out. */
  boolean areAllLiveAndInOrder() {
    Boolean all = allLiveAndInOrder;
    if (all == null) {
      all =
          column(EdgeRows.LIFETIME).holdsOnly(0)
              && IntStream.range(0, rowTable.slotCount())
                  .allMatch(
                      slot ->
                          areLiveAndInOrder(rowTable.startAt(slot), rowTable.startAt(slot + 1)));
      allLiveAndInOrder = all;
    }
    return all;
  }

  /** Returns some edges as a table of {@link EdgeRows}. */
  Table rows(int[] offsets, Column nodes) {
    List<Column> values = new ArrayList<>();
    for (int index = 0; index < EdgeRows.NODE; index++) {
      PackedColumn column = column(index);
      values.add(
          column.holdsOnly(column.min())
              ? Column.constant(offsets.length, column.min())
              : Column.of(offsets.length, i -> column.get(offsets[i])));
    }
    values.add(nodes);
    return new Table(values, features.lists(offsets));
  }

  /**
   * Tests the edges to a neighbour in one node's range until one passes, and returns whether one
   * did. If an id is given, only the edges that have it are tested.
   */
  boolean anyTo(int from, int to, long neighbour, OptionalLong id, IntPredicate test) {
    NeighbourIndex index = to - from > MAX_SCANNED_ROW ? neighbourIndex(to - from) : null;
    if (index != null) {
      return index.anyTo(from, to, neighbour, id, test);
    }
    PackedColumn neighbours = column(EdgeField.NEIGHBOUR.index);
    for (int at = neighbours.indexOf(neighbour, from, to);
        at < to;
        at = neighbours.indexOf(neighbour, at + 1, to)) {
      if ((id.isEmpty() || get(EdgeField.ID, at) == id.getAsLong()) && test.test(at)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Sets {@code possible[i]} unless {@code ranges[i]} surely has no edge to {@code neighbours[i]},
   * for each i from one index to another. Unlike those of {@link #anyTo}, its cache misses overlap.
   */
  void markPossibleLinks(long[] ranges, long[] neighbours, int from, int to, boolean[] possible) {
    NeighbourIndex index = neighbourIndex;
    int[] indexed = new int[to - from];
    int indexedCount = 0;
    int[] scanned = new int[to - from];
    int scannedCount = 0;
    for (int i = from; i < to; i++) {
      if (RowTable.length(ranges[i]) <= MAX_SCANNED_ROW) {
        scanned[scannedCount] = i;
        scannedCount += Math.min(1, RowTable.length(ranges[i]));
      } else if (index != null) {
        indexed[indexedCount++] = i;
      } else {
        possible[i] = true;
      }
    }
    if (index != null) {
      index.markPossibleLinks(indexed, indexedCount, ranges, neighbours, possible);
    }
    // Loading each row's first edge brings the start of all rows into the cache at once.
    int[] firsts = new int[scannedCount];
    for (int i = 0; i < scannedCount; i++) {
      firsts[i] = RowTable.start(ranges[scanned[i]]);
    }
    PackedColumn column = column(EdgeField.NEIGHBOUR.index);
    long[] firstNeighbours = new long[scannedCount];
    column.load(firsts, scannedCount, firstNeighbours);
    for (int i = 0; i < scannedCount; i++) {
      long neighbour = neighbours[scanned[i]];
      int end = RowTable.end(ranges[scanned[i]]);
      possible[scanned[i]] |=
          firstNeighbours[i] == neighbour || column.indexOf(neighbour, firsts[i] + 1, end) < end;
    }
  }

  /**
   * Returns null until scans have cost as much as the index would. Many segments are merged away
   * before that, and only deletes and negatives need an index at all.
   */
  private @Nullable NeighbourIndex neighbourIndex(int rowLength) {
    NeighbourIndex index = neighbourIndex;
    return index != null
            || scannedInLongRows.addAndGet(rowLength) < (long) SCANS_PER_INDEXED_EDGE * size
        ? index
        : buildNeighbourIndex();
  }

  private synchronized NeighbourIndex buildNeighbourIndex() {
    NeighbourIndex index = neighbourIndex;
    if (index == null) {
      index = new NeighbourIndex(this, MAX_SCANNED_ROW, folder);
      neighbourIndex = index;
    }
    return index;
  }

  /**
   * Returns all offsets in order of expiry. Only the writer calls this, always with one function.
   */
  PackedColumn expiryOrder(IntToLongFunction expiresAt) {
    if (expiryOrder == null) {
      int[] order = EdgeOrder.sortBy(IndexSort.identity(size), expiresAt);
      expiryOrder = ColumnFile.of(folder, 1, i -> PackedColumn.of(Column.range(0, size), order));
    }
    return expiryOrder.column(0);
  }

  long mappedBytes() {
    NeighbourIndex index = neighbourIndex;
    return columns.mappedBytes()
        + (index == null ? 0 : index.file.mappedBytes())
        + (expiryOrder == null ? 0 : expiryOrder.mappedBytes());
  }

  /** Throws if the local disk has damaged the edges. */
  void verify() {
    columns.verify();
  }

  @Override
  public synchronized void close() {
    columns.close();
    NeighbourIndex index = neighbourIndex;
    if (index != null) {
      index.file.close();
    }
    if (expiryOrder != null) {
      expiryOrder.close();
    }
  }
}
