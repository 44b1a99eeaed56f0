package io.batchmill.connectors.source;

import io.batchmill.counts.Counts;
import io.batchmill.formats.FileFormat;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.util.ArrayDeque;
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

  private final RecordEmitter emitter;
  private final Queue<InputSplit> unread = new ArrayDeque<>();
  private @Nullable Line line;

  /**
   * How many bytes of the open file are in the counts, including those counted before a restore.
   */
  private long countedBytes;

  /** The record at which the open file stands, and the name by which a person finds that file. */
  private record Line(String file, FileRecords records) implements RecordEmitter.RawRecord {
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
      return file + ":" + offset();
    }

    @Override
    public String raw() {
      return records.raw();
    }
  }

  FileSplitReader(FileFormat format, RecordEmitter emitter) {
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
      if (file.nextOffset >= file.stoppingOffset || !line.records().next()) {
        countBytes(line.records());
        finish(file);
        count += RECORDS_PER_FILE;
      } else if (line.offset() >= file.nextOffset) {
        emitter.emit(file, line);
        file.nextOffset = line.offset() + 1;
      } else if (line.offset() + 1 == file.nextOffset) {
        // This is the last line to pass over, up to where a restored file had been read.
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
    format.warningsAbout(file.name).forEach(emitter::warn);
    ReadingRules rules = ReadingRules.stored(file.parserState);
    FileRecords records = format.open(file.name, rules);
    records.skipTo(file.nextOffset);
    countedBytes = records.line() > 0 ? records.bytesRead() : 0;
    // The files of a partitioned folder all have the same name.
    boolean byNameAlone = rules.compareTo(ReadingRules.V3) < 0;
    return new Line(
        byNameAlone ? InputFile.name(file.name) : format.files().relative(file.name), records);
  }

  private void countBytes(FileRecords records) throws IOException {
    long read = records.bytesRead();
    emitter.count(Counts.FILE_BYTES, read - countedBytes);
    countedBytes = read;
  }

  private void finish(InputSplit file) throws IOException {
    boolean isWhole = file.partition == 0 && file.stoppingOffset == InputSplit.NO_STOPPING_OFFSET;
    if (isWhole && !file.anyUsable && !file.firstRejection.isEmpty()) {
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
