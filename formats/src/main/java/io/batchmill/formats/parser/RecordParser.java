package io.batchmill.formats.parser;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the records of one partition, in order. */
public interface RecordParser {
  /** Returns the record's fields, or null to skip it, as for a blank, a comment or a header. */
  @Nullable Fields parse(byte[] record) throws Rejection;

  /** Returns the warnings that have arisen since the last call. */
  default List<Warning> takeWarnings() {
    return List.of();
  }

  /** Returns what a checkpoint must keep of the records so far, such as a header. */
  default String state() {
    return "";
  }
}
