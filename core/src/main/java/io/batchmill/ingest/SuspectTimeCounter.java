package io.batchmill.ingest;

import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;

/** Counts the rows whose times are absent, or lie where a time in another unit would. */
final class SuspectTimeCounter {
  /** In 1971. Times in a wrong unit land before it. */
  private static final long FIRST_PLAUSIBLE = 40_000_000_000L;

  private final TimestampUnit unit;
  private long untimed;
  private long epochSeconds;
  private long serialDates;
  private long compactDates;

  SuspectTimeCounter(TimestampUnit unit) {
    this.unit = unit;
  }

  void saw(long time, Fields fields) throws Rejection {
    if (time == 0 && fields.text("time") == null) {
      untimed++;
    } else if (time > 0 && time < FIRST_PLAUSIBLE) {
      long spelt = unit == TimestampUnit.S ? time / 1_000 : time;
      // Each range is that of the years 1980 to 2100, so a clock that starts at 0 is in none.
      epochSeconds += spelt >= 315_532_800 && spelt < 4_102_444_800L ? 1 : 0;
      // A clock that counts seconds from 0 spends half a day in this range.
      serialDates += unit == TimestampUnit.MS && spelt >= 29_221 && spelt < 73_051 ? 1 : 0;
      compactDates += spelt >= 19_800_101 && spelt < 21_000_101 ? 1 : 0;
    }
  }

  void moveTo(Counts counts) {
    counts.add(DiagnosticCounts.UNTIMED, untimed);
    counts.add(DiagnosticCounts.EPOCH_SECONDS, epochSeconds);
    counts.add(DiagnosticCounts.SERIAL_DATES, serialDates);
    counts.add(DiagnosticCounts.COMPACT_DATES, compactDates);
    untimed = 0;
    epochSeconds = 0;
    serialDates = 0;
    compactDates = 0;
  }
}
