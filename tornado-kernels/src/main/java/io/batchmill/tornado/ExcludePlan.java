package io.batchmill.tornado;

import static io.batchmill.tornado.Launcher.STAMP;
import static io.batchmill.tornado.Launcher.commonStamp;
import static io.batchmill.tornado.Launcher.stampOf;

import io.batchmill.kernel.KernelBodies;
import java.util.Arrays;
import java.util.List;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/**
 * Runs the exclude kernel, with one device thread per value. Hidden values that do not fit one
 * buffer take several launches.
 */
final class ExcludePlan {
  static final int MAX_HIDDEN = 1 << 16;
  private static final int ROWS = 0;
  private static final int ELEMENTS = 1;

  private final int[] scalars = new int[2 + STAMP];
  private final long[] valueBuffer = new long[Tile.MAX_ELEMENTS + STAMP];
  private final int[] startBuffer = new int[Tile.MAX_ROWS + 1 + STAMP];
  private final long[] hiddenBuffer = new long[MAX_HIDDEN + STAMP];
  private final int[] fromBuffer = new int[Tile.MAX_ROWS + STAMP];
  private final int[] toBuffer = new int[Tile.MAX_ROWS + STAMP];
  private final byte[] keepBuffer = new byte[Tile.MAX_ELEMENTS + STAMP];
  private final Launcher launcher;

  ExcludePlan(Device device) {
    launcher =
        device.launcher(
            "exclude",
            List.of(scalars, valueBuffer, startBuffer, hiddenBuffer, fromBuffer, toBuffer),
            keepBuffer,
            graph ->
                graph.task(
                    "tile",
                    ExcludePlan::excludeTile,
                    scalars,
                    valueBuffer,
                    startBuffer,
                    hiddenBuffer,
                    fromBuffer,
                    toBuffer,
                    keepBuffer));
  }

  static void excludeTile(
      int[] scalars,
      long[] values,
      int[] starts,
      long[] hidden,
      int[] from,
      int[] to,
      byte[] keep) {
    for (@Parallel int i = 0; i < Tile.MAX_ELEMENTS; i++) {
      if (i < scalars[ELEMENTS]) {
        int row = Tile.rowOf(starts, scalars[ROWS], i);
        keep[i] = KernelBodies.keep(values[i], hidden, from[row], to[row]);
      }
      if (i == 0) {
        keep[keep.length - 1] =
            (byte)
                commonStamp(
                    commonStamp(stampOf(scalars), stampOf(values), stampOf(starts)),
                    commonStamp(stampOf(hidden), stampOf(from), stampOf(to)),
                    stampOf(scalars));
      }
    }
  }

  void run(
      long[] values, int[] starts, int rows, long[] hidden, int[] from, int[] to, byte[] keep) {
    for (Tile tile : Tile.cover(starts, rows)) {
      int first = tile.firstElement();
      scalars[ROWS] = tile.rows();
      scalars[ELEMENTS] = tile.elements();
      System.arraycopy(values, first, valueBuffer, 0, tile.elements());
      tile.copyStarts(starts, startBuffer);
      Arrays.fill(keep, first, first + tile.elements(), (byte) 1);
      int window = nextHidden(tile, from, to, 0);
      while (window < hidden.length) {
        int count = Math.min(MAX_HIDDEN, hidden.length - window);
        System.arraycopy(hidden, window, hiddenBuffer, 0, count);
        for (int row = 0; row < tile.rows(); row++) {
          fromBuffer[row] = Math.max(0, from[tile.firstRow() + row] - window);
          toBuffer[row] = Math.min(count, to[tile.firstRow() + row] - window);
        }
        launcher.run();
        for (int i = 0; i < tile.elements(); i++) {
          keep[first + i] &= keepBuffer[i];
        }
        window = nextHidden(tile, from, to, window + count);
      }
    }
  }

  /** The first index from {@code lowest} on that some row hides, or the largest int. */
  private static int nextHidden(Tile tile, int[] from, int[] to, int lowest) {
    int next = Integer.MAX_VALUE;
    for (int row = tile.firstRow(); row < tile.firstRow() + tile.rows(); row++) {
      int candidate = Math.max(lowest, from[row]);
      if (candidate < to[row]) {
        next = Math.min(next, candidate);
      }
    }
    return next;
  }
}
