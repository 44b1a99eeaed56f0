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
  /** Moves to the next record; false at the end of the file. */
  boolean next() throws IOException;

  /** The line on which the record starts, from 1. */
  long line();

  /** How far the file on disk has been read. At a given record it is the same in every pass. */
  long bytesRead() throws IOException;

  /** The record as the file has it, for the rejected output. */
  String raw();

  /** The record's fields, or null for one to skip. A resumed reader passes records without it. */
  @Nullable Fields fields() throws Rejection;

  /** The doubts that it has had since the last call. */
  default List<Warning> takeWarnings() {
    return List.of();
  }
}
