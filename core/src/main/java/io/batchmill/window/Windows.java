package io.batchmill.window;

import java.io.Serializable;

/**
 * Defines a feed's tumbling windows, and the ticks that name their panes. A window has one pane,
 * number 0, unless the input goes idle: that closes the current pane early and starts the next. A
 * tick is the start of a window, in epoch milliseconds, plus the number of the pane. A feed's
 * watermark is the last tick that can get no more rows.
 *
 * @param length in milliseconds; 0 if the whole input is one window
 */
public record Windows(long length) implements Serializable {
  /**
   * The watermark of a bounded input that has ended. It differs from Flink's maximum watermark,
   * which a stop with draining also sends.
   */
  public static final long END = Long.MAX_VALUE - 1;

  /** Whether the whole input is one window, as {@code window: all} asks. */
  public boolean isGlobal() {
    return length == 0;
  }

  /** The start of the window that holds a time or a tick. */
  public long start(long time) {
    return isGlobal() ? 0 : time - Math.floorMod(time, length);
  }

  public long end(long time) {
    return start(time) + length;
  }

  /** Whether a watermark closes a pane while its window stays open, as only idleness does. */
  public boolean isIdleAt(long watermark) {
    return !isGlobal()
        && watermark > Long.MIN_VALUE
        && watermark < END
        && start(watermark + 1) != watermark + 1;
  }
}
