package io.batchmill.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One parsed record, whose values are read by the feed's field names. It is valid until its parser
 * takes the next record.
 *
 * <p>A format must implement only {@link #text}, and {@link #list} if it has lists. With {@link
 * #describe}, it tells the user how the input was read. The typed accessors parse that text by
 * default. A format that holds typed values overrides them to skip the text, and must give the same
 * value as the default, bit for bit. It calls the default for a value that is unusual or invalid,
 * so that all formats reject it for the same reason.
 */
public interface Fields {
  /** Returns the field's text, or null if it is absent or empty. Numbers keep their spelling. */
  @Nullable String text(String field) throws Rejection;

  /** Returns {@link #text} in UTF-8. The caller must not change the bytes. */
  default byte @Nullable [] utf8(String field) throws Rejection {
    String text = text(field);
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** Returns the text of a list's elements, or null if the field is absent. */
  default @Nullable List<String> list(String field) throws Rejection {
    return null;
  }

  /** Returns the field as compact JSON, or null if it is absent. Text becomes a JSON string. */
  default @Nullable String json(String field) throws Rejection {
    String text = text(field);
    return text == null ? null : TextNode.valueOf(text).toString();
  }

  /** Returns the text of a required field. */
  default String required(String field) throws Rejection {
    String text = text(field);
    if (text == null) {
      throw missing(field);
    }
    return text;
  }

  /** Returns a required field's text in UTF-8. As keys, 1 and 1.0 therefore differ. */
  default byte[] key(String field) throws Rejection {
    return required(field).getBytes(UTF_8);
  }

  /** Returns a required field as a 64-bit integer. */
  default long integer(String field) throws Rejection {
    return Numbers.integer(field, required(field));
  }

  /** Returns the field as a 64-bit integer, unless it is absent. */
  default OptionalLong optionalInteger(String field) throws Rejection {
    String text = text(field);
    return text == null ? OptionalLong.empty() : OptionalLong.of(Numbers.integer(field, text));
  }

  /** Returns the field as a 32-bit float, or the fallback if it is absent. */
  default float real(String field, float fallback) throws Rejection {
    String text = text(field);
    return text == null ? fallback : Numbers.real(field, text);
  }

  /** Returns the field {@code time} in milliseconds since the epoch. A number is in this unit. */
  default OptionalLong time(TimestampUnit unit) throws Rejection {
    String text = text("time");
    return text == null ? OptionalLong.empty() : OptionalLong.of(unit.parse(text));
  }

  /** Returns a list as 64-bit integers, or null if the field is absent. */
  default long @Nullable [] integers(String field) throws Rejection {
    List<String> texts = list(field);
    if (texts == null) {
      return null;
    }
    long[] values = new long[texts.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = Numbers.integer(field, texts.get(i));
    }
    return values;
  }

  /** Returns a list as 32-bit floats, or null if the field is absent. Booleans are 1 and 0. */
  default float @Nullable [] reals(String field) throws Rejection {
    List<String> texts = list(field);
    if (texts == null) {
      return null;
    }
    float[] values = new float[texts.size()];
    for (int i = 0; i < values.length; i++) {
      String text = texts.get(i);
      if (text.equalsIgnoreCase("true")) {
        values[i] = 1;
      } else if (!text.equalsIgnoreCase("false")) {
        values[i] = Numbers.real(field, text);
      }
    }
    return values;
  }

  /** Returns the reason to give when a required field is absent. */
  default Rejection missing(String field) {
    return new Rejection("no '" + field + "' field; add it, or name yours in input.fields");
  }

  /** Says in one line how the record was read: its format, its fields, and what is unused. */
  default String describe() {
    return "";
  }

  /** Moves to the record's next row, in formats that have several. Returns false after the last. */
  default boolean nextRow() {
    return false;
  }
}
