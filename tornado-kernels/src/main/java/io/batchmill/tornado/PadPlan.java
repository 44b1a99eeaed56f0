package io.batchmill.tornado;

import static io.batchmill.tornado.Launcher.STAMP;
import static io.batchmill.tornado.Launcher.commonStamp;
import static io.batchmill.tornado.Launcher.stampOf;

import io.batchmill.kernel.KernelBodies;
import java.util.List;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Runs the pad kernel, with one device thread per cell. A launch fills a block of the matrix. */
final class PadPlan {
  private static final int ROWS = 0;
  private static final int COLUMNS = 1;
  private static final int FIRST_POSITION = 2;
  private static final int FILL = 3;
  private static final int TIME_MAJOR = 4;

  private final long[] scalars = new long[5 + STAMP];
  private final int[] tokenBuffer = new int[Tile.MAX_ELEMENTS + STAMP];
  private final int[] startBuffer = new int[Tile.MAX_ROWS + 1 + STAMP];
  private final int[] outBuffer = new int[Tile.MAX_ELEMENTS + STAMP];
  private final Launcher launcher;

  PadPlan(Device device) {
    launcher =
        device.launcher(
            "pad",
            List.of(scalars, tokenBuffer, startBuffer),
            outBuffer,
            graph ->
                graph.task("tile", PadPlan::padTile, scalars, tokenBuffer, startBuffer, outBuffer));
  }

  static void padTile(long[] scalars, int[] tokens, int[] starts, int[] out) {
    for (@Parallel int i = 0; i < Tile.MAX_ELEMENTS; i++) {
      int rows = (int) scalars[ROWS];
      int columns = (int) scalars[COLUMNS];
      if (i < rows * columns) {
        int row = i / columns;
        int column = i - row * columns;
        int cell = scalars[TIME_MAJOR] == 0 ? i : column * rows + row;
        out[cell] =
            KernelBodies.padded(
                tokens,
                starts[row],
                starts[row + 1],
                scalars[FIRST_POSITION] + column,
                (int) scalars[FILL]);
      }
      if (i == 0) {
        out[out.length - 1] = commonStamp(stampOf(scalars), stampOf(tokens), stampOf(starts));
      }
    }
  }

  void run(
      int[] tokens,
      int[] starts,
      int rows,
      int width,
      int shift,
      int fill,
      boolean timeMajor,
      int[] out) {
    scalars[FILL] = fill;
    scalars[TIME_MAJOR] = timeMajor ? 1 : 0;
    for (Tile band : Tile.cover(new int[] {0, width}, 1)) {
      int column = band.firstElement();
      int columns = band.elements();
      int maxRows = Math.min(Tile.MAX_ROWS, Tile.MAX_ELEMENTS / columns);
      int row = 0;
      while (row < rows) {
        int limit = row + Math.min(rows - row, maxRows);
        int height = Math.max(1, Tile.endOfFit(starts, row, limit, starts[row]) - row);
        padBlock(tokens, starts, row, height, (long) column + shift, columns);
        if (timeMajor) {
          copyOut(columns, height, out, column * rows + row, rows);
        } else {
          copyOut(height, columns, out, row * width + column, width);
        }
        row += height;
      }
    }
  }

  private void padBlock(
      int[] tokens, int[] starts, int row, int height, long position, int columns) {
    // A row too long for the buffer comes alone, and only the tokens that the block shows are sent.
    int from = Math.clamp(starts[row] + position, starts[row], starts[row + 1]);
    int last = row + height - 1;
    int to = Math.clamp(starts[last] + position + columns, starts[last], starts[last + 1]);
    System.arraycopy(tokens, from, tokenBuffer, 0, to - from);
    new Tile(row, height, from, to - from).copyStarts(starts, startBuffer);
    scalars[ROWS] = height;
    scalars[COLUMNS] = columns;
    scalars[FIRST_POSITION] = position;
    launcher.run();
  }

  private void copyOut(int lines, int length, int[] out, int first, int stride) {
    for (int line = 0; line < lines; line++) {
      System.arraycopy(outBuffer, line * length, out, first + line * stride, length);
    }
  }
}
