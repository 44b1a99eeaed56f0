package io.batchmill.adjacency;

import io.batchmill.window.Windows;

/** Says when edges leave the store: by retention, or some time after a soft delete. */
record Expiry(AdjacencySettings settings) {
  static final long NEVER = Long.MAX_VALUE;

  /** Returns the last window start at which an edge is kept. */
  long of(long time, long relation, long lifetime, long windowsLived) {
    long retention = settings.retention().of((int) relation);
    long last = retention == Retention.FOREVER ? NEVER : afterHistory(time + retention);
    Windows windows = settings.windows();
    return lifetime == 0 || windows.isGlobal()
        ? last
        : Math.min(
            last, afterHistory(windows.startOfNumber(windows.number(time) + windowsLived + 1) - 1));
  }

  private long afterHistory(long time) {
    return time + settings.history();
  }

  long of(Segment segment, int offset) {
    return of(
        segment.time(offset),
        segment.get(EdgeField.RELATION, offset),
        segment.column(EdgeRows.LIFETIME).get(offset),
        segment.column(EdgeRows.WINDOWS_LIVED).get(offset));
  }

  /** Returns a bound below which no edge of a segment expires. It reads no edge. */
  long earliestIn(Segment segment) {
    long time = segment.column(EdgeField.TIME.index).min();
    if (!segment.column(EdgeRows.LIFETIME).holdsOnly(0) && !settings.windows().isGlobal()) {
      return time;
    }
    return settings.retention().isLimited() ? time + settings.retention().shortest() : NEVER;
  }
}
