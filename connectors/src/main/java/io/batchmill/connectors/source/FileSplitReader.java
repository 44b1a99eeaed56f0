package io.batchmill.connectors.source;

import io.batchmill.counts.Counts;
import io.batchmill.formats.FileFormat;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a subtask's files one after another. */
final class FileSplitReader implements SplitReader {
  private static final Logger log = LoggerFactory.getLogger(FileSplitReader.class);
  private static final int RECORDS_PER_FETCH = 1 << 15;

  /** Opening a file costs about as much as this many records. */
  private static final int RECORDS_PER_FILE = 32;

  private final FileFormat format;

  /** Warnings about the input as a whole, such as subfolders that are left out. */
  private final List<Warning> folderWarnings;

  private final RecordEmitter emitter;
  private final Queue<InputSplit> unread = new ArrayDeque<>();
  private @Nullable Line line;

  /**
   * How many bytes of the open file are in the counts, including those counted before a restore.
   */
  private long countedBytes;

  /** The record at which the open file stands. */
  private record Line(Path file, FileRecords records) implements RecordEmitter.RawRecord {
    @Override
    public @Nullable Fields fields() throws Rejection {
      return records.fields();
    }

    @Override
    public long offset() {
      return records.line();
    }

    @Override
    public long timestamp() {
      return RecordEmitter.NO_TIMESTAMP;
    }

    @Override
    public String place() {
      return file.getFileName() + ":" + offset();
    }

    @Override
    public String raw() {
      return records.raw();
    }
  }

  FileSplitReader(FileFormat format, List<Warning> folderWarnings, RecordEmitter emitter) {
    this.folderWarnings = folderWarnings;
    this.format = format;
    this.emitter = emitter;
  }

  @Override
  public void add(InputSplit split) {
    unread.add(split);
  }

  @Override
  public boolean fetch() throws IOException {
    boolean any = !unread.isEmpty();
    for (int count = 0; count < RECORDS_PER_FETCH && !unread.isEmpty(); count++) {
      InputSplit file = unread.element();
      if (line == null) {
        line = open(file);
      }
      if (!line.records().next()) {
        countBytes(line.records());
        finish(file);
        count += RECORDS_PER_FILE;
      } else if (line.offset() >= file.nextOffset) {
        emitter.emit(file, line);
        file.nextOffset = line.offset() + 1;
      } else if (line.offset() + 1 == file.nextOffset) {
        // A restored file is read again from its start, and this is the last line to pass over.
        countedBytes = line.records().bytesRead();
      }
      if (line != null) {
        for (Warning warning : line.records().takeWarnings()) {
          emitter.warn(new Warning(warning.cause(), line.place() + ": " + warning.text()));
        }
      }
    }
    if (line != null && line.offset() + 1 == unread.element().nextOffset) {
      countBytes(line.records());
    }
    return any;
  }

  private Line open(InputSplit file) throws IOException {
    Path path = Path.of(file.name);
    folderWarnings.forEach(emitter::warn);
    format.warningsAbout(path).forEach(emitter::warn);
    countedBytes = 0;
    return new Line(path, format.open(path, ReadingRules.stored(file.parserState)));
  }

  private void countBytes(FileRecords records) throws IOException {
    long read = records.bytesRead();
    emitter.count(Counts.FILE_BYTES, read - countedBytes);
    countedBytes = read;
  }

  private void finish(InputSplit file) throws IOException {
    if (!file.anyUsable && !file.firstRejection.isEmpty()) {
      log.warn("every record of {} was rejected", file.name);
    }
    file.finished = true;
    unread.remove();
    close();
  }

  @Override
  public void close() throws IOException {
    if (line != null) {
      line.records().close();
      line = null;
    }
  }
}
