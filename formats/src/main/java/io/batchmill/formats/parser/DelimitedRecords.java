package io.batchmill.formats.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.RecordSplitter;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a file by splitting it into records and parsing each as if it came from a topic. */
public final class DelimitedRecords implements FileRecords {
  private final RecordSplitter splitter;
  private final RecordParser parser;
  private byte[] record = {};

  public DelimitedRecords(RecordSplitter splitter, RecordParser parser) {
    this.splitter = splitter;
    this.parser = parser;
  }

  @Override
  public boolean next() throws IOException {
    byte[] next = splitter.next();
    if (next == null) {
      return false;
    }
    record = next;
    return true;
  }

  @Override
  public long line() {
    return splitter.line();
  }

  @Override
  public long bytesRead() throws IOException {
    return splitter.bytesRead();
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
    splitter.close();
  }
}
