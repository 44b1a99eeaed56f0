package io.batchmill.formats.file;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a file at LF, CRLF or CR. */
public final class LineSplitter extends RecordSplitter {
  private static final byte[] NOTHING = {};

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
    ByteArrayOutputStream pieces = null;
    while (fill()) {
      int start = position;
      int end = start;
      while (end < limit && buffer[end] != '\n' && buffer[end] != '\r') {
        end++;
      }
      boolean ended = end < limit;
      afterCarriageReturn = ended && buffer[end] == '\r';
      position = ended ? end + 1 : end;
      if (pieces == null) {
        if (ended) {
          return start == end ? NOTHING : Arrays.copyOfRange(buffer, start, end);
        }
        pieces = new ByteArrayOutputStream();
      }
      pieces.write(buffer, start, Math.min(end - start, Utf8.LONGEST_RECORD + 1 - pieces.size()));
      if (ended) {
        break;
      }
    }
    return pieces == null ? null : pieces.toByteArray();
  }

  @Override
  public long line() {
    return line;
  }
}
