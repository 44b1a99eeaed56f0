package io.batchmill.formats.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the records of one partition, in order. */
public interface RecordParser {
  /**
   * Fetches what it takes to parse a record, such as its schema. The source prepares all records of
   * a poll before it parses the first, and tries again later if one is not ready.
   */
  default void prepare(byte[] record) throws NotReadyException {}

  /** Returns the record's fields, or null to skip it, as for a blank, a comment or a header. */
  @Nullable Fields parse(byte[] record) throws Rejection;

  /** Returns a record as text, for the rejected output. */
  default String raw(byte[] record) {
    return new String(record, UTF_8);
  }

  /** Returns the warnings that have arisen since the last call. */
  default List<Warning> takeWarnings() {
    return List.of();
  }

  /** Returns what a checkpoint must keep of the records so far, such as a header. */
  default String state() {
    return "";
  }
}
