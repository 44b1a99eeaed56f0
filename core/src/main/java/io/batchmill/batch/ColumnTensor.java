package io.batchmill.batch;

import io.batchmill.columnar.Column;
import java.nio.ByteBuffer;
import java.util.List;

/** A vector of some columns, one after another, in the narrowest type that holds their values. */
public record ColumnTensor(List<Column> parts) implements WritableTensor {
  /** Columns are unpacked in pieces that stay in the cache. */
  private static final int PIECE = 1 << 10;

  @Override
  public Tensor.Type type() {
    long min = 0;
    long max = 0;
    for (Column part : parts) {
      if (part.size() > 0) {
        min = Math.min(min, part.min());
        max = Math.max(max, part.max());
      }
    }
    return Tensor.Type.narrowest(min, max);
  }

  @Override
  public int[] shape() {
    return new int[] {parts.stream().mapToInt(Column::size).sum()};
  }

  @Override
  public void writeTo(ByteBuffer out) {
    Tensor.Type type = type();
    int at = 0;
    for (Column part : parts) {
      long[] piece = new long[Math.min(PIECE, part.size())];
      for (int from = 0; from < part.size(); from += piece.length) {
        int length = Math.min(piece.length, part.size() - from);
        for (int i = 0; i < length; i++) {
          piece[i] = part.get(from + i);
        }
        ConcatenatedLongTensor.put(type, out, at + from, piece, length);
      }
      at += part.size();
    }
  }
}
