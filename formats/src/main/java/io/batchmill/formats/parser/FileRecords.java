package io.batchmill.formats.parser;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cursor over the records of a file. */
public interface FileRecords extends Closeable {
  /** Moves to the next record. Returns false at the end of the file. */
  boolean next() throws IOException;

  /**
   * Passes over records before this line, as far as the format can without reading them. It is
   * called before {@link #next}.
   */
  default void skipTo(long line) {}

  /** Returns the line on which the record starts, from 1, or 0 before the first. */
  long line();

  /** Returns the bytes read from disk. For a given record, this is the same in every run. */
  long bytesRead() throws IOException;

  /** Returns the record as the file has it, for the rejected output. */
  String raw();

  /**
   * Returns the record's fields, or null to skip it. A resumed reader does not call this for the
   * records before its checkpoint.
   */
  @Nullable Fields fields() throws Rejection;

  /** Returns the warnings that have arisen since the last call. */
  default List<Warning> takeWarnings() {
    return List.of();
  }
}
