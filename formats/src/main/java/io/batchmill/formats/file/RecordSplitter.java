package io.batchmill.formats.file;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Splits a text file into records. They stay bytes, so that bad encoding affects only one. */
public abstract class RecordSplitter implements Closeable {
  private final FileContent content;
  protected final byte[] buffer = new byte[1 << 16];
  protected int position;
  protected int limit;

  protected RecordSplitter(InputFile file) throws IOException {
    content = FileContent.ofText(file);
  }

  /** Returns the next record, or null at the end. A long one is cut just past the size limit. */
  public abstract byte @Nullable [] next() throws IOException;

  /** Returns the line on which that record starts, from 1. */
  public abstract long line();

  /**
   * Makes sure that the buffer has a byte at its position. Returns false at the end of the file.
   */
  protected final boolean fill() throws IOException {
    if (position == limit) {
      position = 0;
      limit = content.read(buffer);
    }
    return position < limit;
  }

  public final long bytesRead() throws IOException {
    return content.bytesRead();
  }

  @Override
  public final void close() throws IOException {
    content.close();
  }
}
