package io.batchmill.tornado;

import io.batchmill.kernel.KernelProvider;
import java.util.ArrayList;
import java.util.List;

/**
 * The part of a ragged input that one launch takes. Buffers have a fixed capacity, because
 * TornadoVM compiles a kernel anew for each size.
 */
record Tile(int firstRow, int rows, int firstElement, int elements) {
  static final int MAX_ELEMENTS = KernelProvider.ELEMENTS_PER_LAUNCH;
  static final int MAX_ROWS = 1 << 15;

  /** Covers every element, and splits only those rows that are longer than a buffer. */
  static List<Tile> cover(int[] starts, int rows) {
    List<Tile> tiles = new ArrayList<>();
    int row = 0;
    int element = 0;
    while (row < rows) {
      int end = endOfFit(starts, row, row + Math.min(rows - row, MAX_ROWS), element);
      int elements = end == row ? MAX_ELEMENTS : starts[end] - element;
      if (elements > 0) {
        tiles.add(new Tile(row, Math.max(1, end - row), element, elements));
      }
      row = end;
      element += elements;
    }
    return tiles;
  }

  /** The first row before {@code limit} that overflows a buffer filled from {@code element} on. */
  static int endOfFit(int[] starts, int row, int limit, int element) {
    int end = row;
    for (int step = Integer.highestOneBit(limit - row); step > 0; step /= 2) {
      end += step <= limit - end && starts[end + step] - element <= MAX_ELEMENTS ? step : 0;
    }
    return end;
  }

  /** Row starts counted from the first element. A split row reaches outside the buffer. */
  void copyStarts(int[] starts, int[] buffer) {
    for (int row = 0; row <= rows; row++) {
      buffer[row] = starts[firstRow + row] - firstElement;
    }
  }

  /** The row that owns an element. This runs on the device. */
  static int rowOf(int[] starts, int rows, int element) {
    int row = 0;
    int count = rows;
    while (count > 1) {
      int half = count >> 1;
      row += starts[row + half] <= element ? half : 0;
      count -= half;
    }
    return row;
  }
}
