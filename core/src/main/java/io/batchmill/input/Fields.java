package io.batchmill.input;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One parsed record, read by our field names. Valid until its parser takes the next record. */
public interface Fields {
  /** The field's text, or null if it is absent, null or empty. Numbers come as they were spelt. */
  @Nullable String text(String field) throws Rejection;

  /** The field's elements, or null if it is absent. */
  @Nullable List<String> list(String field) throws Rejection;

  /** The field as compact JSON text, or null if it is absent. Plain text becomes a JSON string. */
  default @Nullable String json(String field) throws Rejection {
    String text = text(field);
    return text == null ? null : TextNode.valueOf(text).toString();
  }

  /** The reason to give when a required field is absent. */
  default Rejection missing(String field) {
    return new Rejection("no '" + field + "' field; add it, or name yours in input.fields");
  }

  default String required(String field) throws Rejection {
    String text = text(field);
    if (text == null) {
      throw missing(field);
    }
    return text;
  }

  /** A required 64-bit integer. Binary formats override this to skip the detour through text. */
  default long integer(String field) throws Rejection {
    return Numbers.integer(field, required(field));
  }

  /** How the record was read, in one line: its format, where each field is, and what is unused. */
  default String describe() {
    return "";
  }

  /** Moves to the record's next row, in formats that have several; false after the last. */
  default boolean nextRow() {
    return false;
  }
}
