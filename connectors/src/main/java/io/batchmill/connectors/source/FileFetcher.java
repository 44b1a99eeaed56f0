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
final class FileFetcher implements Fetcher {
  private static final Logger log = LoggerFactory.getLogger(FileFetcher.class);
  private static final int RECORDS_PER_FETCH = 1 << 15;

  /** Opening a file costs about as much as this many records. */
  private static final int RECORDS_PER_FILE = 32;

  private final FileFormat format;
  private final List<Warning> leftOut;
  private final Admission admission;
  private final Queue<Partition> unread = new ArrayDeque<>();
  private @Nullable Line line;

  /** The bytes of the open file that were counted, by this run or the one that it resumes. */
  private long counted;

  private record Line(Path file, FileRecords records) implements Admission.Entry {
    @Override
    public @Nullable Fields fields() throws Rejection {
      return records.fields();
    }

    @Override
    public long number() {
      return records.line();
    }

    @Override
    public long timestamp() {
      return Admission.NO_TIMESTAMP;
    }

    @Override
    public String place() {
      return file.getFileName() + ":" + number();
    }

    @Override
    public String raw() {
      return records.raw();
    }
  }

  FileFetcher(FileFormat format, List<Warning> leftOut, Admission admission) {
    this.leftOut = leftOut;
    this.format = format;
    this.admission = admission;
  }

  @Override
  public void add(Partition partition) {
    unread.add(partition);
  }

  @Override
  public boolean fetch() throws IOException {
    boolean any = !unread.isEmpty();
    for (int count = 0; count < RECORDS_PER_FETCH && !unread.isEmpty(); count++) {
      Partition file = unread.element();
      if (line == null) {
        line = open(file);
      }
      if (!line.records().next()) {
        countBytes(line.records());
        end(file);
        count += RECORDS_PER_FILE;
      } else if (line.number() >= file.next) {
        admission.admit(file, line);
        file.next = line.number() + 1;
      } else if (line.number() + 1 == file.next) {
        counted = line.records().bytesRead();
      }
      if (line != null) {
        for (Warning warning : line.records().takeWarnings()) {
          admission.warn(new Warning(warning.cause(), line.place() + ": " + warning.text()));
        }
      }
    }
    if (line != null && line.number() + 1 == unread.element().next) {
      countBytes(line.records());
    }
    return any;
  }

  private Line open(Partition file) throws IOException {
    Path path = Path.of(file.name);
    leftOut.forEach(admission::warn);
    format.warningsAbout(path).forEach(admission::warn);
    counted = 0;
    return new Line(path, format.open(path, ReadingRules.stored(file.memory)));
  }

  private void countBytes(FileRecords records) throws IOException {
    long read = records.bytesRead();
    admission.count(Counts.FILE_BYTES, read - counted);
    counted = read;
  }

  private void end(Partition file) throws IOException {
    if (!file.anyUsable && !file.firstRejection.isEmpty()) {
      log.warn("every record of {} was rejected", file.name);
    }
    file.ended = true;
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
