package io.batchmill.formats.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.LineSplitter;
import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table in a file, whose quoted cells may span lines. */
final class TableFileRecords implements FileRecords {
  private static final int SAMPLE_ROWS = 100;
  private static final int SAMPLE_BYTES = 4 << 20;
  private static final int MOST_LINES = 10_000;

  private final TableFormat format;
  private final TableSniffer.Layout layout;
  private final long firstRowLine;
  private final boolean csvFile;
  private final LineSplitter lines;
  private final Deque<byte[]> ahead = new ArrayDeque<>();
  private byte[] record = {};
  private long line;
  private long nextLine = 1;
  private @Nullable Fields fields;
  private @Nullable Rejection rejection;

  TableFileRecords(TableFormat format, InputFile file) throws IOException {
    this.format = format;
    TableSniffer sample = new TableSniffer(format, true);
    layout = layout(sample, format, file);
    firstRowLine = sample.firstRowLine();
    csvFile = InputFile.extension(file.path()).equals("csv");
    lines = new LineSplitter(file);
  }

  private static TableSniffer.Layout layout(TableSniffer sample, TableFormat format, InputFile file)
      throws IOException {
    Rejection unreadable = null;
    try (LineSplitter start = new LineSplitter(file)) {
      long bytes = 0;
      while (sample.size() < SAMPLE_ROWS && bytes < SAMPLE_BYTES) {
        byte[] next = start.next();
        if (next == null) {
          break;
        }
        try {
          sample.add(start.line(), Utf8.line(next));
          bytes += sample.size() > 0 ? next.length : 0;
        } catch (Rejection e) {
          if (sample.size() == 0 && unreadable == null) {
            unreadable = new Rejection("line " + start.line() + ": " + e.reason());
          }
        }
      }
    }
    try {
      TableSniffer.Layout named = sample.headerByNames();
      if (named == null && unreadable != null && format.header() == TableFormat.Header.PRESENT) {
        throw unreadable;
      }
      TableSniffer.Layout layout = named != null ? named : sample.layout();
      sample.inform(layout);
      return layout;
    } catch (Rejection e) {
      throw new IOException(file.path() + ": " + e.reason());
    }
  }

  /** Rows are read here and not on request, because one may be a header that changes the rest. */
  @Override
  public boolean next() throws IOException {
    byte[] next = ahead.isEmpty() ? lines.next() : ahead.remove();
    if (next == null) {
      return false;
    }
    record = next;
    line = nextLine++;
    fields = null;
    rejection = null;
    if (line > layout.headerLine()) {
      try {
        String text = Utf8.line(record);
        if (line < firstRowLine && format.isLeadingComment(text)) {
          layout.row().skipComment(text);
          return true;
        }
        boolean mayGoOn = text.indexOf('"') >= 0 && ahead.isEmpty() && !format.isComment(text);
        fields = layout.row().read(mayGoOn && joinLines(text) ? Utf8.line(record) : text);
      } catch (Rejection e) {
        rejection = e;
      }
    }
    return true;
  }

  /**
   * Adds to the record the lines that an open quote spans. If the quote is never closed properly,
   * they stay records of their own, so that one stray quote costs one row.
   */
  private boolean joinLines(String first) throws IOException {
    Separator separator = layout.row().separator();
    try {
      if (separator.split(first) != null) {
        return false;
      }
      ByteArrayOutputStream joined = new ByteArrayOutputStream();
      joined.writeBytes(record);
      while (ahead.size() < MOST_LINES && joined.size() <= Utf8.LONGEST_RECORD) {
        byte[] next = lines.next();
        if (next == null) {
          break;
        }
        ahead.add(next);
        joined.write('\n');
        joined.writeBytes(next);
        if (separator.split('"' + new String(next, UTF_8)) != null) {
          record = joined.toByteArray();
          nextLine += ahead.size();
          ahead.clear();
          layout.row().doubts().joined(raw().lines().toList(), csvFile);
          return true;
        }
      }
      return false;
    } catch (Rejection strayQuote) {
      return false;
    }
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public long bytesRead() throws IOException {
    return lines.bytesRead();
  }

  @Override
  public String raw() {
    return new String(record, UTF_8);
  }

  @Override
  public @Nullable Fields fields() throws Rejection {
    if (rejection != null) {
      throw rejection;
    }
    return fields;
  }

  @Override
  public List<Warning> takeWarnings() {
    return layout.row().doubts().take();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
