package io.batchmill.jinja;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes values as Python's {@code str} does. */
final class PythonText {
  private PythonText() {}

  static String str(@Nullable Object value, Budget budget) {
    if (value == null || Operators.isText(value)) {
      return value == null ? "" : Values.string(value);
    }
    StringBuilder out = new StringBuilder();
    repr(value, out, budget);
    return out.toString();
  }

  private static void repr(@Nullable Object value, StringBuilder out, Budget budget) {
    if (value instanceof List<?> list) {
      boolean isTuple = list instanceof Values.Tuple;
      budget.append(out, isTuple ? "(" : "[");
      for (int i = 0; i < list.size(); i++) {
        budget.append(out, i > 0 ? ", " : "");
        repr(list.get(i), out, budget);
      }
      budget.append(out, !isTuple ? "]" : list.size() == 1 ? ",)" : ")");
    } else if (value instanceof Map<?, ?> map) {
      budget.append(out, "{");
      String before = "";
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        budget.append(out, before + scalar(entry.getKey()) + ": ");
        repr(entry.getValue(), out, budget);
        before = ", ";
      }
      budget.append(out, "}");
    } else {
      budget.append(out, scalar(value));
    }
  }

  private static String scalar(@Nullable Object value) {
    if (value instanceof String text) {
      return quoted(text);
    } else if (value instanceof Boolean flag) {
      return flag ? "True" : "False";
    } else if (value instanceof Number number) {
      return number(number);
    } else if (Values.isNone(value)) {
      return "None";
    }
    throw Values.wrongType("something to print", value);
  }

  /** A float has the fewest digits that identify it, and an exponent outside 1e-4 to 1e16. */
  static String number(Number number) {
    if (!(number instanceof Double real)) {
      return number.toString();
    } else if (!Double.isFinite(real)) {
      throw new ArithmeticException();
    } else if (real == 0) {
      return real.toString();
    }
    BigDecimal shortest = new BigDecimal(NumberOutput.toString(real, true)).stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    if (exponent < -4 || exponent >= 16) {
      return String.format(
          Locale.ROOT,
          "%se%+03d",
          shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString(),
          exponent);
    }
    return shortest.toPlainString() + (shortest.scale() <= 0 ? ".0" : "");
  }

  private static String quoted(String text) {
    char quote = text.contains("'") && !text.contains("\"") ? '"' : '\'';
    StringBuilder out = new StringBuilder().append(quote);
    text.codePoints()
        .forEach(
            c -> {
              int escape = c == quote ? -1 : "\\\n\r\t".indexOf(c);
              if (c == quote || escape >= 0) {
                out.append('\\').append(c == quote ? quote : "\\nrt".charAt(escape));
              } else if (c == ' ' || isPrintable(c)) {
                out.appendCodePoint(c);
              } else {
                out.append(
                    c < 0x100
                        ? "\\x%02x".formatted(c)
                        : c < 0x10000 ? "\\u%04x".formatted(c) : "\\U%08x".formatted(c));
              }
            });
    return out.append(quote).toString();
  }

  /** Unassigned characters count as printable, because each JDK knows another set of them. */
  private static boolean isPrintable(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL, Character.FORMAT, Character.SURROGATE, Character.PRIVATE_USE -> false;
      default -> !Character.isSpaceChar(c);
    };
  }
}
