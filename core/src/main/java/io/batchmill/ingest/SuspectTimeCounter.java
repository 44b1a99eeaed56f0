package io.batchmill.ingest;

import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.InputDefinition;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;

/** Counts the rows that have no time, or a time that looks as if it were in another unit. */
final class SuspectTimeCounter {
  /** A time in 1971. Times that are read in too small a unit fall before it. */
  private static final long MIN_PLAUSIBLE_TIME = 40_000_000_000L;

  private final int input;
  private final TimestampUnit unit;
  private long untimed;
  private long epochSeconds;
  private long serialDates;
  private long compactDates;

  SuspectTimeCounter(InputDefinition input) {
    this.input = input.index();
    this.unit = input.timeUnit();
  }

  void observe(long time, Fields fields) throws Rejection {
    if (time == 0 && fields.text("time") == null) {
      untimed++;
    } else if (time > 0 && time < MIN_PLAUSIBLE_TIME) {
      long written = unit == TimestampUnit.S ? time / 1_000 : time;
      // Each range covers the years 1980 to 2100, so times that count up from 0 are in none.
      epochSeconds += written >= 315_532_800 && written < 4_102_444_800L ? 1 : 0;
      // Relative times in seconds also fall in this range, so spreadsheet dates are counted only
      // when the unit is milliseconds.
      serialDates += unit == TimestampUnit.MS && written >= 29_221 && written < 73_051 ? 1 : 0;
      compactDates += written >= 19_800_101 && written < 21_000_101 ? 1 : 0;
    }
  }

  void moveTo(Counts counts) {
    counts.add(DiagnosticCounts.ofInput(DiagnosticCounts.UNTIMED, input), untimed);
    counts.add(DiagnosticCounts.ofInput(DiagnosticCounts.EPOCH_SECONDS, input), epochSeconds);
    counts.add(DiagnosticCounts.ofInput(DiagnosticCounts.SERIAL_DATES, input), serialDates);
    counts.add(DiagnosticCounts.ofInput(DiagnosticCounts.COMPACT_DATES, input), compactDates);
    untimed = 0;
    epochSeconds = 0;
    serialDates = 0;
    compactDates = 0;
  }
}
