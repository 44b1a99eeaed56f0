package io.batchmill.adjacency;

/**
 * Searches many rows of a segment for a time each. All rows take one step before any takes the
 * next, so that their cache misses overlap.
 */
final class TimeSearch {
  /** Most reads are of the recent past, so a search starts at its row's end and speeds up. */
  private static final int STEP_GROWTH = 4;

  private TimeSearch() {}

  /**
   * Shortens {@code ranges[i]} to the edges before {@code limits[i]}, for each i from one index to
   * another. The rows must be in order of time.
   */
  static void keepBefore(PackedColumn times, long[] ranges, long[] limits, int from, int to) {
    int[] open = new int[to - from];
    int[] lows = new int[open.length];
    int count = 0;
    for (int i = from; i < to; i++) {
      open[count] = i;
      lows[count] = RowTable.start(ranges[i]);
      count += limits[i] > times.max() ? 0 : Math.min(1, RowTable.length(ranges[i]));
    }
    int[] probes = new int[count];
    long[] found = new long[count];
    for (int step = 1; count > 0; step = Math.min(STEP_GROWTH * step, 1 << 28)) {
      for (int n = 0; n < count; n++) {
        int high = RowTable.end(ranges[open[n]]);
        probes[n] = Math.max(high - step, (lows[n] + high) >>> 1);
      }
      times.load(probes, count, found);
      int left = 0;
      for (int n = 0; n < count; n++) {
        int i = open[n];
        int isBefore = found[n] < limits[i] ? -1 : 0;
        int low = ((probes[n] + 1) & isBefore) | (lows[n] & ~isBefore);
        int high = (RowTable.end(ranges[i]) & isBefore) | (probes[n] & ~isBefore);
        ranges[i] = RowTable.range(RowTable.start(ranges[i]), high);
        open[left] = i;
        lows[left] = low;
        left += (low - high) >>> 31;
      }
      count = left;
    }
  }
}
