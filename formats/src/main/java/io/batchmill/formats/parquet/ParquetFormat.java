package io.batchmill.formats.parquet;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.RowGroup;

/** Reads Parquet files. A row is a record, and its number serves as its line. */
public record ParquetFormat(FieldMap fields) implements RecordFormat {
  /** Each part reads the footer again, so a file has few parts, and none of them is tiny. */
  private static final int MAX_PARTS = 64;

  private static final long MIN_PART_BYTES = 1 << 20;

  @Override
  public RecordParser newParser(String state) {
    throw new IllegalStateException("Parquet is for files only");
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return ParquetRecords.open(file, fields);
  }

  /** A part is one or more row groups. */
  @Override
  public List<Long> partStarts(InputFile file) throws IOException {
    List<RowGroup> groups;
    try (SeekableByteChannel channel = file.open()) {
      groups = Footer.read(channel).rowGroups();
    } catch (IOException e) {
      throw file.unreadable(e);
    }
    long totalBytes = groups.stream().mapToLong(RowGroup::getTotal_byte_size).sum();
    long partBytes = Math.max(MIN_PART_BYTES, totalBytes / MAX_PARTS);
    List<Long> starts = new ArrayList<>();
    long line = 1;
    long bytes = 0;
    for (RowGroup group : groups) {
      if (bytes >= partBytes) {
        starts.add(line);
        bytes = 0;
      }
      line += group.getNum_rows();
      bytes += group.getTotal_byte_size();
    }
    return starts;
  }
}
