package io.batchmill.input;

import java.time.Instant;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Optional;

/** Says in one line how the first records of an input were read. */
public final class InputDescription {
  private final LongSummaryStatistics times = new LongSummaryStatistics();
  private String format = "";

  public void parsed(Fields fields) {
    if (format.isEmpty()) {
      format = fields.describe();
    }
  }

  public void accepted(long time) {
    times.accept(time == TimestampUnit.BEGINNING ? 0 : time);
  }

  /** Returns the line, or nothing until a record that can describe itself has been parsed. */
  public Optional<String> line() {
    return format.isEmpty() ? Optional.empty() : Optional.of("read as " + format + range());
  }

  private String range() {
    if (times.getCount() == 0) {
      return "";
    } else if (times.getMin() == 0 && times.getMax() == 0) {
      return "; no times";
    }
    return String.format(
        Locale.ROOT,
        "; times from %s to %s in the first %,d %s",
        Instant.ofEpochMilli(times.getMin()),
        Instant.ofEpochMilli(times.getMax()),
        times.getCount(),
        times.getCount() == 1 ? "row" : "rows");
  }
}
