package io.batchmill.options;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses durations as Flink's configuration does, for the modules that do not depend on Flink. */
final class Durations {
  private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("([0-9]+)(.*)", Pattern.DOTALL);

  private record Unit(ChronoUnit length, String spellings) {}

  private static final List<Unit> UNITS =
      List.of(
          new Unit(ChronoUnit.DAYS, "d|days?"),
          new Unit(ChronoUnit.HOURS, "h|hours?"),
          new Unit(ChronoUnit.MINUTES, "m|min|minutes?"),
          new Unit(ChronoUnit.SECONDS, "s|secs?|seconds?"),
          new Unit(ChronoUnit.MILLIS, "|ms|millis?|milliseconds?"),
          new Unit(ChronoUnit.MICROS, "µs|micros?|microseconds?"),
          new Unit(ChronoUnit.NANOS, "ns|nanos?|nanoseconds?"));

  private Durations() {}

  /**
   * Reads a whole number and a unit, such as {@code 10 s}, or ISO 8601, such as {@code PT10S}.
   *
   * @throws IllegalArgumentException if the text is neither
   * @throws ArithmeticException if the duration is too long
   */
  static Duration parse(String text) {
    Matcher parts = AMOUNT_AND_UNIT.matcher(text.trim());
    if (!parts.matches()) {
      return parseIso(text.trim());
    }
    String label = parts.group(2).trim().toLowerCase(Locale.ROOT);
    for (Unit unit : UNITS) {
      if (label.matches(unit.spellings)) {
        return Duration.of(Long.parseLong(parts.group(1)), unit.length);
      }
    }
    throw new IllegalArgumentException("unknown unit of time: " + label);
  }

  private static Duration parseIso(String text) {
    try {
      Duration duration = Duration.parse(text);
      if (duration.isNegative()) {
        throw new IllegalArgumentException("negative duration: " + text);
      }
      return duration;
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException("not a duration: " + text, e);
    }
  }
}
