package io.batchmill.input;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses dates and times, and rejects ambiguous ones. A time without a zone is in UTC. */
final class Dates {
  private static final int MAX_LENGTH = 100;
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? +)?";
  private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
  private static final String MONTH_NAME = "(?<month>[a-z]{3,9})\\.?";
  private static final String YEAR = "(?<year>\\d{4})";
  private static final String CLOCK =
      "(?<hour>\\d\\d?)(?::?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?)?"
          + "(?:[ \u202F]?(?<half>[ap])\\.?m\\.?)?";
  private static final String ZONE =
      " ?(?:z|utc?|gmt)? ?(?<offset>[-+]\\d\\d?(?::?\\d\\d)?)?(?: utc|\\[[-+\\w/]+])?";
  private static final String TIME = "(?:(?:t|_|,? +(?:at )?)" + CLOCK + ZONE + "|z)?";

  private static final Pattern DAY_OR_MONTH_FIRST =
      pattern("(?<day>\\d\\d?)[-/](?<month>\\d\\d?)[-/]" + YEAR + TIME);
  private static final List<Pattern> FORMS =
      List.of(
          pattern(YEAR + "[-/.](?<month>\\d\\d?|[a-z]{3,9})[-/.]" + DAY + TIME),
          pattern(YEAR + "(?<month>\\d\\d)(?<day>\\d\\d)" + TIME),
          pattern("(?<day>\\d\\d?)\\. ?(?<month>\\d\\d?)\\. ?" + YEAR + TIME),
          DAY_OR_MONTH_FIRST,
          pattern(WEEKDAY + DAY + "\\.?[- /]" + MONTH_NAME + ",?[- /]" + YEAR + TIME),
          pattern(WEEKDAY + MONTH_NAME + " +" + DAY + ",? " + YEAR + TIME),
          pattern(WEEKDAY + MONTH_NAME + " +" + DAY + " " + CLOCK + ZONE + " " + YEAR));
  private static final Pattern SHORT_YEAR =
      pattern("\\d\\d?[-/. ](\\d\\d?|[a-z]{3,9})[-/. ]\\d\\d( .*)?");
  private static final Pattern ZONE_NAME =
      pattern(".*:\\d\\d.* (?![ap]m|utc|gmt)[a-z]{2,5}( \\d{4})?");

  private Dates() {}

  private static Pattern pattern(String form) {
    return Pattern.compile(form, Pattern.CASE_INSENSITIVE);
  }

  /** Returns milliseconds since the epoch. */
  static long parse(String text) throws Rejection {
    String date = text.length() > MAX_LENGTH ? "" : text.strip();
    for (Pattern form : FORMS) {
      Matcher parts = form.matcher(date);
      // A region such as [Europe/Paris] needs its offset, or it would be misread as UTC.
      if (parts.matches() && (parts.group("offset") != null || !date.matches(".*[^zZ]\\[.*"))) {
        try {
          return millis(parts, text);
        } catch (DateTimeException e) {
          throw Numbers.rejection("time", text, "is no date or time that exists");
        }
      }
    }
    String problem = "is neither a number nor a date";
    if (SHORT_YEAR.matcher(date).matches()) {
      problem = "has an ambiguous two-digit year";
    } else if (ZONE_NAME.matcher(date).matches()) {
      problem = "has a zone name, and those are ambiguous";
    }
    throw Numbers.rejection("time", text, problem + "; write it as 2024-03-31T12:00:00+02:00");
  }

  private static long millis(Matcher parts, String text) throws Rejection {
    int day = number(parts, "day");
    int month = month(parts.group("month"));
    int year = number(parts, "year");
    boolean eitherOrder = parts.pattern().equals(DAY_OR_MONTH_FIRST);
    if (eitherOrder && day <= 12 && month <= 12 && day != month) {
      throw Numbers.rejection(
          "time", text, "is ambiguous, as the day or the month may be first; write year-month-day");
    }
    LocalDate date =
        eitherOrder && month > 12 ? LocalDate.of(year, day, month) : LocalDate.of(year, month, day);
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half != null) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    LocalDateTime time = date.atTime(hour, number(parts, "minute"), number(parts, "second"));
    String fraction = requireNonNullElse(parts.group("fraction"), "") + "000";
    return time.toEpochSecond(offset(parts.group("offset"))) * 1_000
        + Integer.parseInt(fraction, 0, 3, 10);
  }

  private static ZoneOffset offset(@Nullable String offset) {
    return offset == null
        ? ZoneOffset.UTC
        : ZoneOffset.of(
            offset.indexOf(':') == 2 ? offset.charAt(0) + "0" + offset.substring(1) : offset);
  }

  /** Returns the month's number, or the invalid month 0 for an unknown name. */
  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    String name = text.toUpperCase(Locale.ROOT);
    return Arrays.stream(Month.values())
        .filter(month -> month.name().startsWith(name))
        .mapToInt(Month::getValue)
        .findFirst()
        .orElse(0);
  }

  private static int number(Matcher parts, String name) {
    String digits = parts.group(name);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
