package io.batchmill.formats.parquet;

import java.nio.channels.SeekableByteChannel;
import java.util.function.Function;
import org.apache.parquet.VersionParser.ParsedVersion;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Walks over the entries of one column chunk. An entry is two levels, and a value if it has one.
 */
final class ColumnCursor {
  private final ColumnReader reader;
  private final Function<ColumnReader, Object> decoder;

  /** Parquet's reader repeats its last entry for ever, so the end is tracked here. */
  private long remaining;

  ColumnCursor(
      SeekableByteChannel file, SchemaField leaf, ColumnChunk chunk, ParsedVersion writer) {
    if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
      throw new IllegalArgumentException("its values are in another file");
    }
    Type stored = leaf.element.getType();
    PrimitiveType type =
        new PrimitiveType(
            Repetition.OPTIONAL,
            stored == Type.BYTE_ARRAY
                ? PrimitiveTypeName.BINARY
                : PrimitiveTypeName.valueOf(stored.name()),
            leaf.element.getType_length(),
            leaf.path);
    reader =
        new ColumnReaderImpl(
            new ColumnDescriptor(
                new String[] {leaf.path}, type, leaf.repetitionLevel, leaf.definitionLevel),
            new ChunkPages(file, chunk.getMeta_data()),
            new PrimitiveConverter() {},
            writer);
    decoder = LogicalValues.decoder(leaf.element);
    remaining = chunk.getMeta_data().getNum_values();
  }

  int definitionLevel() {
    return reader.getCurrentDefinitionLevel();
  }

  /** It is 0 after the last entry. */
  int repetitionLevel() {
    return reader.getCurrentRepetitionLevel();
  }

  Object takeValue() {
    Object value = decoder.apply(reader);
    advance();
    return value;
  }

  void advance() {
    if (--remaining < 0) {
      throw new IllegalStateException("it has too few values for its rows");
    }
    reader.consume();
  }

  void requireEnd() {
    if (remaining > 0) {
      throw new IllegalStateException("it has too many values for its rows");
    }
  }
}
