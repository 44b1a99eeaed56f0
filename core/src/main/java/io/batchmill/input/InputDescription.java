package io.batchmill.input;

import java.time.Instant;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Optional;

/** Says in one line how the first records of an input were read. */
public final class InputDescription {
  private final LongSummaryStatistics times = new LongSummaryStatistics();
  private String reading = "";

  public void parsed(Fields fields) {
    if (reading.isEmpty()) {
      reading = fields.describe();
    }
  }

  public void accepted(long time) {
    times.accept(time);
  }

  /** Empty until a record has been parsed that can describe itself. */
  public Optional<String> line() {
    return reading.isEmpty() ? Optional.empty() : Optional.of("read as " + reading + range());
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
