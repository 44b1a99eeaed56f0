package io.batchmill.jinja;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes values as Python's {@code json.dumps} does. Models learn its spacing and escapes.
 *
 * @param indent null for one line
 */
record JsonWriter(
    boolean asciiOnly,
    @Nullable String indent,
    String comma,
    String colon,
    boolean sortsKeys,
    Budget budget) {
  private static final String ESCAPED = "\"\\\b\f\n\r\t";

  static JsonWriter of(Arguments arguments) {
    Map<String, @Nullable Object> given =
        arguments.bind("ensure_ascii", "indent", "separators", "sort_keys");
    Object indent = given.getOrDefault("indent", Values.NONE);
    List<?> separators =
        given.get("separators") instanceof List<?> pair && pair.size() == 2
            ? pair
            : List.of(Values.isNone(indent) ? ", " : ",", ": ");
    return new JsonWriter(
        Values.isTrue(given.get("ensure_ascii")),
        Values.isNone(indent) ? null : indent(indent, arguments.budget()),
        Values.string(separators.get(0)),
        Values.string(separators.get(1)),
        Values.isTrue(given.get("sort_keys")),
        arguments.budget());
  }

  /** An indent is a text, or a number of spaces. */
  static String indent(@Nullable Object given, Budget budget) {
    return Values.string(
        given instanceof String ? given : Operators.named("*").apply(" ", given, budget));
  }

  String toJson(@Nullable Object value) {
    StringBuilder out = new StringBuilder();
    write(value, indent == null ? "" : "\n", out);
    return out.toString();
  }

  private void write(@Nullable Object value, String lineBreak, StringBuilder out) {
    if (!(value instanceof List || value instanceof Map)) {
      budget.append(out, scalar(value));
      return;
    }
    List<?> elements = Values.elements(value, budget);
    if (sortsKeys && value instanceof Map) {
      elements = elements.stream().sorted((a, b) -> Operators.compare(a, b, budget)).toList();
    }
    String inner = indent == null ? "" : lineBreak + indent;
    budget.chars(inner.length());
    budget.append(out, value instanceof Map ? "{" : "[");
    for (int i = 0; i < elements.size(); i++) {
      budget.append(out, i > 0 ? comma + inner : inner);
      if (value instanceof Map<?, ?> map) {
        budget.append(out, scalar(PythonText.str(elements.get(i), budget)) + colon);
        write(map.get(elements.get(i)), inner, out);
      } else {
        write(elements.get(i), inner, out);
      }
    }
    budget.append(out, (elements.isEmpty() ? "" : lineBreak) + (value instanceof Map ? "}" : "]"));
  }

  private String scalar(@Nullable Object value) {
    if (value instanceof Boolean || Values.isNone(value)) {
      return value instanceof Boolean flag ? flag.toString() : "null";
    } else if (value instanceof Number number) {
      return PythonText.number(number);
    }
    String text = Values.string(value);
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (ESCAPED.indexOf(c) >= 0) {
        out.append('\\').append("\"\\bfnrt".charAt(ESCAPED.indexOf(c)));
      } else if (c < ' ' || (asciiOnly && c > '~')) {
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        out.append(c);
      }
    }
    return out.append('"').toString();
  }
}
