package io.batchmill.input;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.Locale;

/** How an input spells its times: as dates, or as numbers in one of these units. */
public enum TimestampUnit {
  D("86400000"),
  S("1000"),
  MS("1"),
  US("0.001"),
  NS("0.000001");

  private static final long FIRST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();

  /** The latest time that a row may have. */
  public static final long LAST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private final BigDecimal unitInMillis;

  TimestampUnit(String unitInMillis) {
    this.unitInMillis = new BigDecimal(unitInMillis);
  }

  /** Milliseconds since the epoch, rounded down. */
  public long parse(String text) throws Rejection {
    long millis;
    if (Numbers.isShortInteger(text)) {
      long number = Long.parseLong(text);
      millis =
          switch (this) {
            case D -> Math.max(Integer.MIN_VALUE, Math.min(number, Integer.MAX_VALUE)) * 86_400_000;
            case S -> Math.max(FIRST, Math.min(number, LAST)) * 1_000;
            case MS -> number;
            case US -> Math.floorDiv(number, 1_000);
            case NS -> Math.floorDiv(number, 1_000_000);
          };
    } else {
      BigDecimal number = text.indexOf(':') < 0 ? Numbers.decimal("time", text) : null;
      if (number == null) {
        millis = Dates.parse(text);
        if (millis < FIRST || millis > LAST) {
          throw Numbers.rejection("time", text, "is outside the years 0001 to 9999");
        }
      } else {
        millis =
            number
                .multiply(unitInMillis)
                .max(BigDecimal.valueOf(FIRST - 1))
                .min(BigDecimal.valueOf(LAST + 1))
                .setScale(0, RoundingMode.FLOOR)
                .longValue();
      }
    }
    if (millis < FIRST || millis > LAST) {
      throw Numbers.rejection(
          "time",
          text,
          "in %s is outside the years 0001 to 9999; check input.time-unit"
              .formatted(name().toLowerCase(Locale.ROOT)));
    }
    return millis;
  }
}
