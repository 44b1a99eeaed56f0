package io.batchmill.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * An {@code edge_index} whose edges are in order of column, as in a CSC matrix. Its second row
 * exists only in the safetensors document, into which it is expanded from the column pointers.
 */
public final class EdgeIndexTensor implements WritableTensor {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A run is written this many bytes at a time, so that most take one pass and no branch fails. */
  private static final int STRIDE = 6 * Long.BYTES;

  private final ConcatenatedIntTensor rows;
  private final List<int[]> starts;

  /**
   * Joins some parts, each of which has the columns that follow those of the one before.
   *
   * @param rows for each part, the row of each edge
   * @param starts for each part, where each column's edges start and where the last column's end
   */
  public EdgeIndexTensor(List<int[]> rows, List<int[]> starts) {
    ConcatenatedIntTensor joined =
        ConcatenatedIntTensor.of(rows, rows.stream().mapToInt(part -> part.length).sum());
    Tensor.Type ofColumns = Tensor.Type.narrowest(0, lastColumnWithEdges(starts));
    this.rows =
        ofColumns.bytes > joined.type().bytes
            ? new ConcatenatedIntTensor(ofColumns, joined.shape(), rows)
            : joined;
    this.starts = starts;
  }

  private static int lastColumnWithEdges(List<int[]> starts) {
    int last = 0;
    int first = 0;
    for (int[] part : starts) {
      int columns = part.length - 1;
      int end = columns;
      while (end > 0 && part[end - 1] == part[columns]) {
        end--;
      }
      last = end > 0 ? first + end - 1 : last;
      first += columns;
    }
    return last;
  }

  WritableTensor rows() {
    return rows;
  }

  List<int[]> starts() {
    return starts;
  }

  @Override
  public Tensor.Type type() {
    return rows.type();
  }

  @Override
  public int[] shape() {
    return new int[] {2, rows.shape()[0]};
  }

  @Override
  public void writeTo(ByteBuffer out) {
    rows.writeTo(out);
    int at = out.capacity() / 2;
    int first = 0;
    for (int[] part : starts) {
      expand(part, first, out, at);
      first += part.length - 1;
      at += part[part.length - 1] * type().bytes;
    }
  }

  /** Writes each column's number once per edge. What it writes too much, later runs overwrite. */
  private void expand(int[] part, int first, ByteBuffer out, int offset) {
    int width = type().bytes;
    long oneInEachElement = Long.divideUnsigned(-1L, (1L << (8 * width)) - 1);
    byte[] bytes = out.array();
    int base = out.arrayOffset();
    int lastStride = out.capacity() - STRIDE;
    for (int column = 0; column < part.length - 1; column++) {
      long repeated = (first + column) * oneInEachElement;
      int at = offset + part[column] * width;
      int end = offset + part[column + 1] * width;
      for (; at < end && at <= lastStride; at += STRIDE) {
        for (int i = 0; i < STRIDE; i += Long.BYTES) {
          LONG.set(bytes, base + at + i, repeated);
        }
      }
      for (; at < end; at++) {
        out.put(at, (byte) (repeated >> (8 * (at % width))));
      }
    }
  }
}
