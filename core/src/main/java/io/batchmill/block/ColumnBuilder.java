package io.batchmill.block;

import io.batchmill.columnar.Column;
import java.util.Arrays;

/**
 * Builds a column, and allocates nothing while all values are equal, as they are in most columns.
 */
final class ColumnBuilder {
  /** Holds the first value alone until another differs from it. */
  private long[] values = new long[1];

  private boolean varies;
  private int size;
  private final int expectedSize;

  ColumnBuilder(int expectedSize) {
    this.expectedSize = expectedSize;
  }

  void add(long value) {
    if (!varies) {
      if (size == 0 || value == values[0]) {
        values[0] = value;
        size++;
        return;
      }
      varies = true;
      values = Arrays.copyOf(values, Math.max(size, expectedSize + expectedSize / 8));
      Arrays.fill(values, 0, size, values[0]);
    }
    if (size == values.length) {
      values = Arrays.copyOf(values, Math.max(16, 2 * size));
    }
    values[size++] = value;
  }

  int size() {
    return size;
  }

  Column build() {
    return varies ? Column.of(values, size) : Column.constant(size, values[0]);
  }
}
