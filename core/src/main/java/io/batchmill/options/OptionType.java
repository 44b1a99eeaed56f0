package io.batchmill.options;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A kind of value that an option can take, which knows how to parse its text. */
public sealed interface OptionType<T> {
  /**
   * Parses the text of one value.
   *
   * @throws IllegalArgumentException with a message that can follow the key's name in an error
   */
  T parse(String text);

  /** An integer from {@code min} to {@code max}, both included. */
  record WholeNumber(long min, long max) implements OptionType<Long> {
    @Override
    public Long parse(String text) {
      long number;
      try {
        number = Long.parseLong(text);
      } catch (NumberFormatException e) {
        throw new IllegalArgumentException("'" + text + "' is not a whole number", e);
      }
      if (number < min || number > max) {
        throw new IllegalArgumentException("must be from " + min + " to " + max + ", not " + text);
      }
      return number;
    }
  }

  /** True or false, in any of YAML's spellings. */
  record Flag() implements OptionType<Boolean> {
    @Override
    public Boolean parse(String text) {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "true", "yes", "on" -> true;
        case "false", "no", "off" -> false;
        default -> throw new IllegalArgumentException("must be true or false");
      };
    }
  }

  /** One constant of an enum, spelt in any letter case and with hyphens for underscores. */
  record Choice<E extends Enum<E>>(Class<E> enumClass) implements OptionType<E> {
    @Override
    public E parse(String text) {
      for (E constant : enumClass.getEnumConstants()) {
        if (keyword(constant).equalsIgnoreCase(text)) {
          return constant;
        }
      }
      throw new IllegalArgumentException(
          "must be one of " + String.join(", ", keywords()) + ", not '" + text + "'");
    }

    public List<String> keywords() {
      return Arrays.stream(enumClass.getEnumConstants()).map(Choice::keyword).toList();
    }

    /** How a job file spells the constant. */
    public static String keyword(Enum<?> constant) {
      return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** A duration in Flink's syntax, parsed to milliseconds. */
  record Millis() implements OptionType<Long> {
    @Override
    public Long parse(String text) {
      try {
        return Durations.parse(text).toMillis();
      } catch (IllegalArgumentException | ArithmeticException e) {
        throw new IllegalArgumentException(
            "'" + text + "' is not a duration such as 500 ms, 10 s, 5 min or 1 d", e);
      }
    }
  }
}
