package io.batchmill.sparse;

import java.util.EnumMap;
import java.util.Map;

/**
 * Holds the coordinates of a {@link SparseStorage}, sorted by row and then column, and caches the
 * arrays that are derived from them.
 */
final class SparseIndex {
  final int[] rows;
  final int[] columns;
  final int[] sourceOrder;
  final int rowCount;
  final int columnCount;
  final Map<SparseStorage.Cached, int[]> cache = new EnumMap<>(SparseStorage.Cached.class);

  SparseIndex(int[] rows, int[] columns, int[] sourceOrder, int rowCount, int columnCount) {
    this.rows = rows;
    this.columns = columns;
    this.sourceOrder = sourceOrder;
    this.rowCount = rowCount;
    this.columnCount = columnCount;
  }

  static SparseIndex sort(int[] rows, int[] columns, int rowCount, int columnCount) {
    requireInside(rows, columns, rowCount, columnCount);
    int[] order = StableOrder.by(rows, rowCount);
    int[] sortedRows = StableOrder.gather(rows, order);
    int[] sortedColumns = StableOrder.gather(columns, order);
    int start = 0;
    for (int end = 1; end <= order.length; end++) {
      if (end == order.length || sortedRows[end] != sortedRows[start]) {
        StableOrder.sortRun(sortedColumns, order, start, end);
        start = end;
      }
    }
    return new SparseIndex(sortedRows, sortedColumns, order, rowCount, columnCount);
  }

  static void requireInside(int[] rows, int[] columns, int rowCount, int columnCount) {
    if (rows.length != columns.length) {
      throw new IllegalArgumentException(
          rows.length + " rows were given with " + columns.length + " columns");
    }
    if (rowCount < 0 || columnCount < 0) {
      throw new IllegalArgumentException(
          "the size " + rowCount + " x " + columnCount + " is negative");
    }
    for (int i = 0; i < rows.length; i++) {
      if (rows[i] < 0 || rows[i] >= rowCount || columns[i] < 0 || columns[i] >= columnCount) {
        throw new IllegalArgumentException(
            "entry "
                + i
                + " at ("
                + rows[i]
                + ", "
                + columns[i]
                + ") lies outside "
                + rowCount
                + " x "
                + columnCount);
      }
    }
  }

  int[] derived(SparseStorage.Cached part) {
    int[] array = cache.get(part);
    if (array == null) {
      array =
          switch (part) {
            case ROWPTR -> StableOrder.pointers(rows, rowCount);
            case COLPTR -> StableOrder.pointers(columns, columnCount);
            case CSR_TO_CSC -> StableOrder.by(columns, columnCount);
            case CSC_TO_CSR -> inverse(derived(SparseStorage.Cached.CSR_TO_CSC));
          };
      cache.put(part, array);
    }
    return array;
  }

  boolean repeatsPrevious(int entry) {
    return entry > 0 && rows[entry] == rows[entry - 1] && columns[entry] == columns[entry - 1];
  }

  SparseIndex select(int[] entries) {
    return new SparseIndex(
        StableOrder.gather(rows, entries),
        StableOrder.gather(columns, entries),
        StableOrder.gather(sourceOrder, entries),
        rowCount,
        columnCount);
  }

  SparseIndex copy() {
    SparseIndex copy =
        new SparseIndex(rows.clone(), columns.clone(), sourceOrder.clone(), rowCount, columnCount);
    cache.forEach((part, array) -> copy.cache.put(part, array.clone()));
    return copy;
  }

  private static int[] inverse(int[] permutation) {
    int[] inverse = new int[permutation.length];
    for (int i = 0; i < permutation.length; i++) {
      inverse[permutation[i]] = i;
    }
    return inverse;
  }
}
