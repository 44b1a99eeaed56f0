package io.batchmill.formats.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.batchmill.formats.file.Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.apache.parquet.VersionParser;
import org.apache.parquet.VersionParser.ParsedVersion;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * The metadata at the end of a Parquet file.
 *
 * @param rowGroups those that have rows
 * @param writer the program that wrote the file, whose known faults the decoders work around
 */
record Footer(SchemaField root, List<RowGroup> rowGroups, ParsedVersion writer) {
  private static final String MAGIC = "PAR1";
  private static final String ENCRYPTED_MAGIC = "PARE";
  private static final int TAIL_BYTES = 8;

  static Footer read(SeekableByteChannel file) throws IOException {
    long size = file.size();
    byte[] tail = bytes(file, Math.max(0, size - TAIL_BYTES), TAIL_BYTES);
    String end = new String(tail, ISO_8859_1);
    if (end.endsWith(ENCRYPTED_MAGIC)) {
      throw encrypted();
    } else if (size < TAIL_BYTES + MAGIC.length() || !end.endsWith(MAGIC)) {
      throw new IOException(
          new String(bytes(file, 0, MAGIC.length()), ISO_8859_1).equals(MAGIC)
              ? "it is cut short, or is still being written"
              : "it is no Parquet file; unpack it if it is packed as a whole, or set input.format");
    }
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length < 0 || length > Math.min(size - TAIL_BYTES, Codec.MAX_BLOCK_BYTES)) {
      throw new IOException("its footer is damaged");
    }
    byte[] stored = bytes(file, size - TAIL_BYTES - length, length);
    FileMetaData metadata;
    SchemaField root;
    try {
      metadata = Util.readFileMetaData(new ByteArrayInputStream(stored));
      root = SchemaField.root(metadata.getSchema());
    } catch (IOException | RuntimeException e) {
      throw new IOException("its footer is damaged (" + e.getMessage() + ")", e);
    }
    if (metadata.isSetEncryption_algorithm()) {
      throw encrypted();
    } else if (metadata.getRow_groups().stream().anyMatch(group -> group.getNum_rows() < 0)) {
      throw new IOException("its footer is damaged");
    }
    return new Footer(
        root,
        metadata.getRow_groups().stream().filter(group -> group.getNum_rows() > 0).toList(),
        writer(metadata.getCreated_by()));
  }

  private static byte[] bytes(SeekableByteChannel file, long start, int length) throws IOException {
    return Channels.newInputStream(file.position(start)).readNBytes(length);
  }

  private static IOException encrypted() {
    return new IOException("it is encrypted; save it without Parquet's encryption");
  }

  private static ParsedVersion writer(@Nullable String createdBy) {
    try {
      return VersionParser.parse(String.valueOf(createdBy));
    } catch (VersionParser.VersionParseException | RuntimeException unknown) {
      return new ParsedVersion("unknown", "", "");
    }
  }

  long rows() {
    return rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum();
  }
}
