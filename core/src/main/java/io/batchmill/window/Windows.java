package io.batchmill.window;

import java.io.Serializable;

/**
 * Defines a feed's tumbling windows, and the ticks that name their panes. A window has one pane,
 * number 0, unless the input goes idle: that closes the current pane early and starts the next. A
 * tick is the start of a window, in epoch milliseconds, plus the number of the pane. A feed's
 * watermark is the last tick that can get no more rows.
 *
 * @param length in milliseconds; 0 if the whole input is one window
 * @param backfillLength the length of the windows before {@code backfillEnd}; 0 if it is the same
 * @param backfillEnd the start of a window of the usual length. The window before it may be cut
 *     short.
 */
public record Windows(long length, long backfillLength, long backfillEnd) implements Serializable {
  /**
   * The watermark of a bounded input that has ended. It differs from Flink's maximum watermark,
   * which a stop with draining also sends.
   */
  public static final long END = Long.MAX_VALUE - 1;

  public Windows(long length) {
    this(length, 0, Long.MIN_VALUE);
  }

  public boolean hasBackfill() {
    return backfillLength > 0;
  }

  public long longest() {
    return Math.max(length, backfillLength);
  }

  /** Whether the whole input is one window, as {@code window: all} asks. */
  public boolean isGlobal() {
    return length == 0;
  }

  /** The start of the window that holds a time or a tick. */
  public long start(long time) {
    return isGlobal()
        ? 0
        : time - Math.floorMod(time, time < backfillEnd ? backfillLength : length);
  }

  public long end(long time) {
    return time < backfillEnd
        ? Math.min(start(time) + backfillLength, backfillEnd)
        : start(time) + length;
  }

  /** Numbers the windows without gaps, and returns the number of the one that holds a time. */
  public long number(long time) {
    return time < backfillEnd
        ? Math.floorDiv(time, backfillLength) + backfillShift()
        : Math.floorDiv(time, length);
  }

  /** The start of the window with this {@link #number}. */
  public long startOfNumber(long number) {
    return hasBackfill() && number < backfillEnd / length
        ? (number - backfillShift()) * backfillLength
        : number * length;
  }

  private long backfillShift() {
    return backfillEnd / length - 1 - Math.floorDiv(backfillEnd - 1, backfillLength);
  }

  /** The furthest that a window starts before another, if it holds a time this long before that. */
  public long reach(long millis) {
    if (isGlobal() || millis == 0) {
      return 0;
    }
    return hasBackfill() ? millis + longest() - 1 : end(millis - 1);
  }

  /** Whether a watermark closes a pane while its window stays open, as only idleness does. */
  public boolean isIdleAt(long watermark) {
    return !isGlobal()
        && watermark > Long.MIN_VALUE
        && watermark < END
        && start(watermark + 1) != watermark + 1;
  }
}
