package io.batchmill.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses numbers in the spellings that people and programs use, and rejects ambiguous ones. */
public final class Numbers {
  private static final int MAX_LENGTH = 400;
  private static final int MAX_SHORT_INTEGER_LENGTH = 18;

  /** Spreadsheets round longer numbers to forms such as 1.23457E+11. */
  private static final int SPREADSHEET_DIGITS = 11;

  private static final Pattern PLAIN =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,4})?");
  private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9]\\d{0,2},\\d{3}");
  private static final Pattern GROUPED =
      Pattern.compile(
          "([-+]?[1-9]\\d{0,2}([,.'"
              + " \u00A0\u202F\u2019])\\d{3}(?:\\2\\d{3})*)(?:(?!\\2)[.,](\\d+))?");

  private static final Pattern WHOLE_FLOAT = Pattern.compile("-?\\d+(\\.0+|\\.\\d+[eE]\\+\\d+)");

  private Numbers() {}

  /** Whether the text is spelt as programs save an integer that they hold as a float: "2.0". */
  public static boolean isIntegerAsFloat(String text) {
    return (text.contains(".0") || text.indexOf('+') > 0) && WHOLE_FLOAT.matcher(text).matches();
  }

  /** Does the same for a key in UTF-8, and decodes only the few keys that may match. */
  public static boolean isIntegerAsFloat(byte[] key) {
    for (int i = 1; i < key.length; i++) {
      if (key[i] == '+' || (key[i] == '0' && key[i - 1] == '.')) {
        return isIntegerAsFloat(new String(key, UTF_8));
      }
    }
    return false;
  }

  /** Parses a 64-bit integer, which may be spelt "007", "+7" or "7.0". */
  public static long integer(String field, String text) throws Rejection {
    long natural = shortNatural(text);
    if (natural >= 0) {
      return natural;
    } else if (isShortInteger(text)) {
      return Long.parseLong(text);
    }
    BigDecimal number = decimal(field, text);
    if (number != null) {
      try {
        long value = number.longValueExact();
        if (number.scale() < 0 && number.precision() - number.scale() > SPREADSHEET_DIGITS) {
          throw rejection(field, text, "has lost its last digits; save it in full");
        }
        return value;
      } catch (ArithmeticException e) {
        throw rejection(field, text, "is no 64-bit integer");
      }
    }
    throw rejection(field, text, "is no 64-bit integer");
  }

  /** Parses a 32-bit float, which may be infinite or NaN. */
  public static float real(String field, String text) throws Rejection {
    String plain = isSimpleDecimal(text) ? text : plain(field, text);
    if (plain == null) {
      return switch (text.strip().toLowerCase(Locale.ROOT)) {
        case "nan", "+nan", "-nan" -> Float.NaN;
        case "inf", "+inf", "infinity", "+infinity" -> Float.POSITIVE_INFINITY;
        case "-inf", "-infinity" -> Float.NEGATIVE_INFINITY;
        default -> throw rejection(field, text, "is no number");
      };
    }
    // Jackson's fast parser rounds as Float.parseFloat does.
    float value = NumberInput.parseFloat(plain, true);
    if (Float.isInfinite(value)) {
      throw rejection(field, text, "is too large for a 32-bit float");
    }
    return value;
  }

  /** Whether the text is spelt as a finite number, even an ambiguous one. */
  public static boolean isNumber(String text) {
    try {
      return plain("", text) != null;
    } catch (Rejection ambiguous) {
      return true;
    }
  }

  /** Returns the exact value, or null if the text is no finite number. */
  static @Nullable BigDecimal decimal(String field, String text) throws Rejection {
    String plain = plain(field, text);
    return plain == null ? null : new BigDecimal(plain);
  }

  /** Whether the text is a few digits with an optional minus, which always fit a long. */
  public static boolean isShortInteger(String text) {
    int start = text.startsWith("-") ? 1 : 0;
    return text.length() > start
        && text.length() <= MAX_SHORT_INTEGER_LENGTH
        && endOfDigits(text, start) == text.length();
  }

  /** Parses the usual id in one pass. Returns -1 for anything but a few digits. */
  private static long shortNatural(String text) {
    if (text.isEmpty() || text.length() > MAX_SHORT_INTEGER_LENGTH) {
      return -1;
    }
    long value = 0;
    for (int i = 0; i < text.length(); i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = 10 * value + digit;
    }
    return value;
  }

  private static boolean isSimpleDecimal(String text) {
    int start = text.startsWith("-") ? 1 : 0;
    int end = endOfDigits(text, start);
    if (end == start || text.length() > MAX_LENGTH) {
      return false;
    }
    return (text.startsWith(".", end) ? endOfDigits(text, end + 1) : end) == text.length();
  }

  private static int endOfDigits(String text, int start) {
    int end = start;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }

  /** Returns the number with a decimal point and no grouping, or null if it is no number. */
  private static @Nullable String plain(String field, String text) throws Rejection {
    if (text.length() > MAX_LENGTH) {
      return null;
    }
    String number = text.strip().replace('\u2212', '-');
    if (PLAIN.matcher(number).matches()) {
      return number;
    } else if (AMBIGUOUS.matcher(number).matches()) {
      throw rejection(
          field, text, "may have a decimal comma or a thousands comma; use a point, or neither");
    }
    Matcher grouped = GROUPED.matcher(number);
    if (grouped.matches()) {
      String whole = grouped.group(1).replace(grouped.group(2), "");
      return grouped.group(3) == null ? whole : whole + "." + grouped.group(3);
    }
    number = number.replace(',', '.');
    return PLAIN.matcher(number).matches() ? number : null;
  }

  static Rejection rejection(String field, String text, String problem) {
    return new Rejection("'" + field + "' is " + Rejection.quote(text) + ", which " + problem);
  }
}
