package io.batchmill.formats.parser;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the records of one partition, in order. */
public interface RecordParser {
  /** The record's fields, or null for one to skip: a blank, a comment, a header. */
  @Nullable Fields parse(byte[] record) throws Rejection;

  /** The doubts that it has had since the last call. */
  default List<Warning> takeWarnings() {
    return List.of();
  }

  /** What it has learnt from the records so far, such as a header. Checkpoints store it. */
  default String state() {
    return "";
  }
}
