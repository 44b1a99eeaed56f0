package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;

/** Sorts a table of {@link EdgeRows} into a {@link Segment}. */
final class SegmentSorter {
  /** More rows than this would miss the processor's cache in every step of the sort. */
  private static final int MAX_CACHED_ROWS = 1 << 16;

  private static final int PARTITION_BITS = 7;

  private SegmentSorter() {}

  static Segment sort(Table rows, EdgeOrder order, SegmentFiles files) {
    int[] inOrder = order.sort(rows);
    return rows.size() <= MAX_CACHED_ROWS || EdgeRows.featureCount(rows) > 0
        ? groupByNode(rows, inOrder, files)
        : groupByNode(partitioned(rows, inOrder), IndexSort.identity(rows.size()), files);
  }

  /** Moves the rows of similar hashes together, in passes that read and write in sequence. */
  private static Table partitioned(Table rows, int[] inOrder) {
    Column nodes = rows.column(EdgeRows.NODE);
    int[] places = new int[rows.size()];
    int[] next = new int[(1 << PARTITION_BITS) + 1];
    for (int row = 0; row < places.length; row++) {
      places[row] = (int) (RowTable.sortKey(nodes.get(row)) >>> (Long.SIZE - PARTITION_BITS));
      next[places[row] + 1]++;
    }
    for (int partition = 1; partition < next.length; partition++) {
      next[partition] += next[partition - 1];
    }
    for (int row : inOrder) {
      places[row] = next[places[row]]++;
    }
    long[] moved = new long[places.length];
    List<Column> columns = new ArrayList<>();
    for (Column column : rows.columns()) {
      for (int row = 0; row < places.length && !column.isConstant(); row++) {
        moved[places[row]] = column.get(row);
      }
      columns.add(column.isConstant() ? column : Column.of(moved));
    }
    return new Table(columns, List.of());
  }

  /** Sorts only the distinct nodes, and deals the rows out to them in the given order. */
  private static Segment groupByNode(Table rows, int[] inOrder, SegmentFiles files) {
    Column nodeOfRow = rows.column(EdgeRows.NODE);
    Long2IntOpenHashMap numbers = new Long2IntOpenHashMap(Math.min(rows.size(), 1 << 14));
    numbers.defaultReturnValue(-1);
    LongArrayList distinct = new LongArrayList();
    int[] numberOfRow = new int[rows.size()];
    for (int row = 0; row < numberOfRow.length; row++) {
      int known = numbers.putIfAbsent(nodeOfRow.get(row), distinct.size());
      numberOfRow[row] = known < 0 ? distinct.size() : known;
      if (known < 0) {
        distinct.add(nodeOfRow.get(row));
      }
    }
    int[] next = new int[distinct.size()];
    for (int number : numberOfRow) {
      next[number]++;
    }
    LongArrayList nodes = new LongArrayList(next.length);
    IntArrayList ends = new IntArrayList(next.length);
    int end = 0;
    for (int number : RowTable.sort(IndexSort.identity(next.length), Column.of(distinct))) {
      int start = end;
      end += next[number];
      next[number] = start;
      nodes.add(distinct.getLong(number));
      ends.add(end);
    }
    int[] sorted = new int[numberOfRow.length];
    for (int row : inOrder) {
      sorted[next[numberOfRow[row]]++] = row;
    }
    int featureCount = EdgeRows.featureCount(rows);
    return files.write(
        nodes,
        ends,
        featureCount,
        index ->
            index == EdgeRows.FEATURES
                ? FeatureColumn.pack(rows, sorted, featureCount)
                : PackedColumn.of(rows.column(index), sorted));
  }
}
