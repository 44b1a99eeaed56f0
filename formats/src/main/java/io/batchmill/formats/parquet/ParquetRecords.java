package io.batchmill.formats.parquet;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.typed.ColumnBinding;
import io.batchmill.formats.typed.ColumnBinding.Column;
import io.batchmill.formats.typed.TypedFields;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.RowGroup;

/** Reads the rows of a Parquet file, and of each row only the columns that the feed uses. */
final class ParquetRecords implements FileRecords {
  private final InputFile file;
  private final SeekableByteChannel channel;
  private final Footer footer;
  private final long size;
  private final long rows;
  private final PendingWarnings warnings = new PendingWarnings();
  private final TypedFields fields;

  /** The fields that a place can name, in the order of the binding's columns. */
  private final List<SchemaField> schema;

  private final int[] used;
  private final FieldReader[] readers;
  private int nextGroup;
  private long row;

  /** The number of the last row of the groups before {@link #nextGroup}. */
  private long groupEnd;

  static ParquetRecords open(InputFile file, FieldMap fields) throws IOException {
    SeekableByteChannel channel = null;
    try {
      channel = file.open();
      return new ParquetRecords(file, channel, fields);
    } catch (IOException e) {
      IOUtils.closeQuietly(channel);
      throw file.unreadable(e);
    }
  }

  private ParquetRecords(InputFile file, SeekableByteChannel channel, FieldMap fieldMap)
      throws IOException {
    this.file = file;
    this.channel = channel;
    footer = Footer.read(channel);
    size = channel.size();
    rows = footer.rows();
    List<SchemaField> top = footer.root().children;
    schema =
        Stream.concat(
                top.stream(),
                top.stream()
                    .flatMap(SchemaField::descendants)
                    .filter(field -> !top.contains(field)))
            .toList();
    List<Column> columns = new ArrayList<>();
    for (SchemaField field : schema) {
      boolean inside = columns.size() >= top.size();
      columns.add(new Column(field.path, List.of(), inside, field.shape == SchemaField.Shape.MAP));
    }
    ColumnBinding binding = new ColumnBinding(fieldMap, columns, file.folderValues());
    if (top.size() >= 2) {
      binding.bindEnds(0, 1);
    }
    // Spark writes an empty file for an empty table, and pandas gives that no columns.
    if (rows > 0) {
      Optional<String> missing = binding.missingEnd();
      if (missing.isPresent()) {
        throw new IOException(missing.get());
      }
      binding.warnOfMissingColumn(warnings);
    }
    fields = new TypedFields("parquet", binding);
    used = binding.usedColumns().stream().filter(column -> column < schema.size()).toArray();
    readers = new FieldReader[used.length];
  }

  /** Passes over whole row groups without reading them. */
  @Override
  public void skipTo(long line) {
    List<RowGroup> groups = footer.rowGroups();
    while (nextGroup < groups.size() && groupEnd + groups.get(nextGroup).getNum_rows() < line) {
      groupEnd += groups.get(nextGroup++).getNum_rows();
      row = groupEnd;
    }
  }

  @Override
  public boolean next() throws IOException {
    if (row == rows) {
      return false;
    }
    boolean startsGroup = row == groupEnd;
    if (startsGroup) {
      groupEnd += footer.rowGroups().get(nextGroup++).getNum_rows();
    }
    row++;
    for (int i = 0; i < used.length; i++) {
      try {
        if (startsGroup) {
          readers[i] = new FieldReader(schema.get(used[i]), this::openLeaf);
        }
        fields.set(used[i], readers[i].read());
        if (row == groupEnd) {
          readers[i].requireEnd();
        }
      } catch (RuntimeException e) {
        throw unreadable(schema.get(used[i]), e);
      }
    }
    return true;
  }

  private ColumnCursor openLeaf(SchemaField leaf) {
    RowGroup group = footer.rowGroups().get(nextGroup - 1);
    return new ColumnCursor(
        channel, leaf, group.getColumns().get(leaf.firstChunk), footer.writer());
  }

  private IOException unreadable(SchemaField field, RuntimeException e) {
    Throwable cause = e instanceof UncheckedIOException unchecked ? unchecked.getCause() : e;
    return file.unreadable(
        new IOException(
            "the column %s is damaged or unreadable from row %d on (%s)"
                .formatted(
                    Rejection.quote(field.path),
                    row,
                    cause == null ? null : Objects.requireNonNullElse(cause.getMessage(), cause))));
  }

  @Override
  public long line() {
    return row;
  }

  /**
   * Only some columns are read, so this is the share of the file that the rows so far stand for.
   */
  @Override
  public long bytesRead() {
    return row == rows ? size : (long) ((double) row / rows * size);
  }

  @Override
  public String raw() {
    return fields.raw();
  }

  @Override
  public Fields fields() {
    return fields;
  }

  @Override
  public List<Warning> takeWarnings() {
    return warnings.take();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
