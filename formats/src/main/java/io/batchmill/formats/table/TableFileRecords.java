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

/**
 * Reads the rows of a table file. It reads the first lines twice, once to find the layout. A quoted
 * cell may span several lines.
 */
final class TableFileRecords implements FileRecords {
  private static final int SAMPLE_ROWS = 100;
  private static final int SAMPLE_BYTES = 4 << 20;
  private static final int MAX_LINES_PER_ROW = 10_000;

  private final TableFormat format;
  private final TableSniffer.Layout layout;
  private final long firstRowLine;
  private final boolean csvFile;
  private final LineSplitter lines;
  private final Deque<byte[]> lookahead = new ArrayDeque<>();
  private byte[] record = {};
  private long line;
  private long nextLine = 1;
  private @Nullable Fields fields;
  private @Nullable Rejection rejection;

  TableFileRecords(TableFormat format, InputFile file) throws IOException {
    this.format = format;
    TableSniffer sniffer = new TableSniffer(format, true);
    layout = layout(sniffer, format, file);
    firstRowLine = sniffer.firstRowLine();
    csvFile = InputFile.extension(file.path()).equals("csv");
    lines = new LineSplitter(file);
  }

  private static TableSniffer.Layout layout(
      TableSniffer sniffer, TableFormat format, InputFile file) throws IOException {
    Rejection unreadable = null;
    try (LineSplitter start = new LineSplitter(file)) {
      long bytes = 0;
      while (sniffer.rowCount() < SAMPLE_ROWS && bytes < SAMPLE_BYTES) {
        byte[] next = start.next();
        if (next == null) {
          break;
        }
        try {
          sniffer.add(start.line(), Utf8.line(next));
          bytes += sniffer.rowCount() > 0 ? next.length : 0;
        } catch (Rejection e) {
          if (sniffer.rowCount() == 0 && unreadable == null) {
            unreadable = new Rejection("line " + start.line() + ": " + e.reason());
          }
        }
      }
    }
    try {
      // The line that could not be decoded was probably the header, so report that first.
      if (unreadable != null
          && format.header() == TableFormat.Header.PRESENT
          && sniffer.layoutByNames() == null) {
        throw unreadable;
      }
      TableSniffer.Layout layout = sniffer.layout();
      layout.table().configure(layout.fields(), layout.headerLine());
      return layout;
    } catch (Rejection e) {
      throw new IOException(file.path() + ": " + e.reason());
    }
  }

  /** Parses eagerly, because a row that a resumed reader passes over may be a new header. */
  @Override
  public boolean next() throws IOException {
    byte[] next = lookahead.isEmpty() ? lines.next() : lookahead.remove();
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
          layout.fields().skipComment(text);
          return true;
        }
        boolean mayContinue =
            text.indexOf('"') >= 0 && lookahead.isEmpty() && !format.isComment(text);
        fields = layout.fields().read(mayContinue && joinLines(text) ? Utf8.line(record) : text);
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
    Separator separator = layout.fields().separator();
    try {
      if (separator.splitIfClosed(first) != null) {
        return false;
      }
      ByteArrayOutputStream joined = new ByteArrayOutputStream();
      joined.writeBytes(record);
      while (lookahead.size() < MAX_LINES_PER_ROW && joined.size() <= Utf8.MAX_RECORD_BYTES) {
        byte[] next = lines.next();
        if (next == null) {
          break;
        }
        lookahead.add(next);
        joined.write('\n');
        joined.writeBytes(next);
        if (separator.splitIfClosed('"' + new String(next, UTF_8)) != null) {
          record = joined.toByteArray();
          nextLine += lookahead.size();
          lookahead.clear();
          layout.fields().warnings().checkJoinedLines(raw().lines().toList(), csvFile);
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
    return layout.fields().warnings().take();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
