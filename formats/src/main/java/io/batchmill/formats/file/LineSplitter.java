package io.batchmill.formats.file;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits a file into lines at LF, CRLF or CR. */
public final class LineSplitter extends RecordSplitter {
  private static final byte[] EMPTY_LINE = {};

  private boolean afterCarriageReturn;
  private long line;

  public LineSplitter(InputFile file) throws IOException {
    super(file);
  }

  @Override
  public byte @Nullable [] next() throws IOException {
    if (afterCarriageReturn && fill() && buffer[position] == '\n') {
      position++;
    }
    afterCarriageReturn = false;
    line++;
    ByteArrayOutputStream longLine = null;
    while (fill()) {
      int start = position;
      int end = start;
      while (end < limit && buffer[end] != '\n' && buffer[end] != '\r') {
        end++;
      }
      boolean ended = end < limit;
      afterCarriageReturn = ended && buffer[end] == '\r';
      position = ended ? end + 1 : end;
      if (longLine == null) {
        if (ended) {
          return start == end ? EMPTY_LINE : Arrays.copyOfRange(buffer, start, end);
        }
        longLine = new ByteArrayOutputStream();
      }
      longLine.write(
          buffer, start, Math.min(end - start, Utf8.MAX_RECORD_BYTES + 1 - longLine.size()));
      if (ended) {
        break;
      }
    }
    return longLine == null ? null : longLine.toByteArray();
  }

  @Override
  public long line() {
    return line;
  }
}
