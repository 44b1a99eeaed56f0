package io.batchmill.formats.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.RecordSplitter;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file whose records are parsed each on its own. */
public final class DelimitedRecords implements FileRecords {
  private final RecordSplitter pieces;
  private final RecordParser parser;
  private byte[] record = {};

  public DelimitedRecords(RecordSplitter pieces, RecordParser parser) {
    this.pieces = pieces;
    this.parser = parser;
  }

  @Override
  public boolean next() throws IOException {
    byte[] next = pieces.next();
    if (next == null) {
      return false;
    }
    record = next;
    return true;
  }

  @Override
  public long line() {
    return pieces.line();
  }

  @Override
  public long bytesRead() throws IOException {
    return pieces.bytesRead();
  }

  @Override
  public String raw() {
    return new String(record, UTF_8);
  }

  @Override
  public @Nullable Fields fields() throws Rejection {
    return parser.parse(record);
  }

  @Override
  public List<Warning> takeWarnings() {
    return parser.takeWarnings();
  }

  @Override
  public void close() throws IOException {
    pieces.close();
  }
}
