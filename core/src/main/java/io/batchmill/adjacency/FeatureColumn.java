package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The features of a segment's edges: the same number of floats for each, one edge after another.
 */
record FeatureColumn(int width, FloatBuffer floats) {
  static FeatureColumn of(int width, PackedColumn stored) {
    return new FeatureColumn(
        width, stored.bytes().duplicate().order(ByteOrder.LITTLE_ENDIAN).clear().asFloatBuffer());
  }

  /** Returns zeros for this many edges, which the caller fills in through {@link #of}. */
  static PackedColumn allocate(int edges, int width) {
    ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(edges, Float.BYTES * width));
    return new PackedColumn(bytes.order(ByteOrder.LITTLE_ENDIAN), 0, Float.BYTES, 0, 0, 0);
  }

  /** Packs the features of the given {@link EdgeRows}. */
  static PackedColumn pack(Table table, int[] rows, int width) {
    PackedColumn packed = allocate(rows.length, width);
    for (int edge = 0; width > 0 && edge < rows.length; edge++) {
      ListColumn lists = table.list(0);
      int start = lists.starts()[rows[edge]];
      for (int i = 0; i < lists.length(rows[edge]); i++) {
        packed.bytes().putInt(Float.BYTES * (edge * width + i), lists.values().getInt(start + i));
      }
    }
    return packed;
  }

  void copyTo(int offset, float[] out, int at) {
    floats.get(offset * width, out, at, width);
  }

  /** Copies a range of edges to a column that is as wide, unless this one has no features. */
  void copyTo(int from, int to, FeatureColumn out, int at) {
    out.floats.put(at * width, floats, from * width, (to - from) * width);
  }

  /** Returns the list columns of some edges as {@link EdgeRows}. */
  List<ListColumn> lists(int[] offsets) {
    if (width == 0) {
      return List.of();
    }
    int[] bits = new int[offsets.length * width];
    Arrays.setAll(
        bits, i -> Float.floatToRawIntBits(floats.get(offsets[i / width] * width + i % width)));
    return List.of(
        new ListColumn(ListColumn.starts(offsets.length, row -> width), Column.of(bits)));
  }
}
