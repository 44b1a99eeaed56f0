package io.batchmill.columnar;

import io.batchmill.disk.MappedFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * A copy of a {@link Table} without lists, in a memory-mapped file. Values are packed as in a
 * {@link Column}, but row by row, so that reading a random row touches one page.
 */
public final class MappedTable implements AutoCloseable {
  private static final int ROWS_PER_WRITE = 1 << 12;

  private final int size;
  private final long[] mins;
  private final long[] masks;
  private final int[] offsets;
  private final int rowBytes;
  private final MappedFile file;
  private final ByteBuffer bytes;

  public MappedTable(Table table, Path folder) {
    this.size = table.size();
    this.mins = table.columns().stream().mapToLong(Column::min).toArray();
    this.masks = table.columns().stream().mapToLong(Column::mask).toArray();
    this.offsets = ListColumn.starts(mins.length, column -> table.column(column).width());
    this.rowBytes = offsets[mins.length];
    this.file = MappedFile.write(folder, out -> write(table, out));
    this.bytes = file.bytes().duplicate().order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Every access is 8 bytes wide, so values are written in order, and the last needs slack. */
  private void write(Table table, Consumer<ByteBuffer> out) {
    Column[] columns = table.columns().toArray(Column[]::new);
    int[] varying =
        Arrays.stream(IndexSort.identity(mins.length)).filter(c -> masks[c] != 0).toArray();
    ByteBuffer part =
        ByteBuffer.allocate(ROWS_PER_WRITE * rowBytes + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int from = 0; from < size; from += ROWS_PER_WRITE) {
      int rows = Math.min(ROWS_PER_WRITE, size - from);
      for (int row = 0; row < rows; row++) {
        for (int c : varying) {
          part.putLong(row * rowBytes + offsets[c], columns[c].get(from + row) - mins[c]);
        }
      }
      out.accept(part.slice(0, rows * rowBytes));
    }
    out.accept(ByteBuffer.allocate(Long.BYTES));
  }

  public int size() {
    return size;
  }

  public int columnCount() {
    return mins.length;
  }

  /** Calling this after {@link #close} crashes the JVM. */
  public long get(int row, int column) {
    return mins[column] + (bytes.getLong(row * rowBytes + offsets[column]) & masks[column]);
  }

  @Override
  public void close() {
    file.close();
  }
}
