package io.batchmill.adjacency;

import io.batchmill.disk.LocalDiskException;
import io.batchmill.disk.MappedFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Columns that are written once: to a mapped file, or to the heap if they are too small for one.
 */
final class ColumnFile implements AutoCloseable {
  private final PackedColumn[] columns;
  private final @Nullable MappedFile file;
  private final long checksum;

  private ColumnFile(PackedColumn[] columns, @Nullable MappedFile file, long checksum) {
    this.columns = columns;
    this.file = file;
    this.checksum = checksum;
  }

  /** Makes the columns one by one, so that only one of a file's is on the heap at a time. */
  static ColumnFile of(@Nullable Path folder, int count, IntFunction<PackedColumn> columnOf) {
    PackedColumn[] columns = new PackedColumn[count];
    if (folder == null) {
      Arrays.setAll(columns, columnOf);
      return new ColumnFile(columns, null, 0);
    }
    int[] starts = new int[count + 1];
    CRC32C checksum = new CRC32C();
    MappedFile file =
        MappedFile.write(
            folder,
            out -> {
              for (int i = 0; i < count; i++) {
                PackedColumn column = columnOf.apply(i);
                checksum.update(column.bytes().duplicate());
                out.accept(column.bytes());
                starts[i + 1] = starts[i] + column.bytes().limit();
                columns[i] = column.movedTo(ByteBuffer.allocate(0));
              }
            });
    Arrays.setAll(
        columns, i -> columns[i].movedTo(file.bytes().slice(starts[i], starts[i + 1] - starts[i])));
    return new ColumnFile(columns, file, checksum.getValue());
  }

  PackedColumn column(int index) {
    return columns[index];
  }

  long mappedBytes() {
    return file == null ? 0 : file.bytes().capacity();
  }

  /** Throws if the disk has changed the bytes, so that damage is never copied into state. */
  void verify() {
    if (file != null) {
      CRC32C now = new CRC32C();
      now.update(file.bytes().duplicate());
      if (now.getValue() != checksum) {
        throw new LocalDiskException("a local file of the graph is damaged", null);
      }
    }
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
