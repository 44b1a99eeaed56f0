package io.batchmill.input;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.Locale;

/** The unit of an input's numeric times. It converts those, and dates, to milliseconds. */
public enum TimestampUnit {
  D("86400000"),
  S("1000"),
  MS("1"),
  US("0.001"),
  NS("0.000001");

  private static final long FIRST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();

  /** The time of what holds from the start. It is before any that a row may have. */
  public static final long BEGINNING = FIRST - 1;

  /** The latest time that a row may have. */
  public static final long LAST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private final BigDecimal unitInMillis;

  TimestampUnit(String unitInMillis) {
    this.unitInMillis = new BigDecimal(unitInMillis);
  }

  /** Returns a number in this unit, or a date, in milliseconds since the epoch, rounded down. */
  public long parse(String text) throws Rejection {
    long millis;
    if (Numbers.isShortInteger(text)) {
      millis = scale(Long.parseLong(text));
    } else {
      BigDecimal number = text.indexOf(':') < 0 ? Numbers.decimal("time", text) : null;
      millis = number == null ? Dates.parse(text) : scale(number);
      if (number == null && !isInRange(millis)) {
        throw Numbers.rejection("time", text, "is outside the years 0001 to 9999");
      }
    }
    if (!isInRange(millis)) {
      throw outOfRange(text);
    }
    return millis;
  }

  /** Returns a number in this unit in milliseconds since the epoch, rounded down. */
  public long toMillis(long number) throws Rejection {
    long millis = scale(number);
    if (!isInRange(millis)) {
      throw outOfRange(Long.toString(number));
    }
    return millis;
  }

  /** Clamps the number first, so that a huge one stays out of range and cannot overflow. */
  private long scale(long number) {
    return switch (this) {
      case D -> Math.max(Integer.MIN_VALUE, Math.min(number, Integer.MAX_VALUE)) * 86_400_000;
      case S -> Math.max(FIRST, Math.min(number, LAST)) * 1_000;
      case MS -> number;
      case US -> Math.floorDiv(number, 1_000);
      case NS -> Math.floorDiv(number, 1_000_000);
    };
  }

  private long scale(BigDecimal number) {
    return number
        .multiply(unitInMillis)
        .max(BigDecimal.valueOf(FIRST - 1))
        .min(BigDecimal.valueOf(LAST + 1))
        .setScale(0, RoundingMode.FLOOR)
        .longValue();
  }

  private static boolean isInRange(long millis) {
    return millis >= FIRST && millis <= LAST;
  }

  private Rejection outOfRange(String text) {
    return Numbers.rejection(
        "time",
        text,
        "in %s is outside the years 0001 to 9999; check input.time-unit"
            .formatted(name().toLowerCase(Locale.ROOT)));
  }
}
