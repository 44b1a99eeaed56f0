package io.batchmill.tornado;

import static io.batchmill.tornado.Launcher.STAMP;
import static io.batchmill.tornado.Launcher.commonStamp;
import static io.batchmill.tornado.Launcher.stampOf;

import io.batchmill.kernel.KernelBodies;
import java.util.List;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Runs the draw kernel, with one device thread per short row and per element of the other rows. */
final class DrawPlan {
  private static final int ROWS = 0;
  private static final int ELEMENTS = 1;

  private final int[] scalars = new int[2 + STAMP];
  private final long[] keyBuffer = new long[Tile.MAX_ROWS + STAMP];
  private final int[] degreeBuffer = new int[Tile.MAX_ROWS + STAMP];
  private final int[] startBuffer = new int[Tile.MAX_ROWS + 1 + STAMP];
  private final int[] rankBuffer = new int[Tile.MAX_ELEMENTS + 2 * STAMP];
  private final Launcher launcher;

  DrawPlan(Device device) {
    launcher =
        device.launcher(
            "draw",
            List.of(scalars, keyBuffer, degreeBuffer, startBuffer),
            rankBuffer,
            graph ->
                graph
                    .task(
                        "rows",
                        DrawPlan::drawShortRows,
                        scalars,
                        keyBuffer,
                        degreeBuffer,
                        startBuffer,
                        rankBuffer)
                    .task(
                        "elements",
                        DrawPlan::drawElements,
                        scalars,
                        keyBuffer,
                        degreeBuffer,
                        startBuffer,
                        rankBuffer));
  }

  static void drawShortRows(int[] scalars, long[] keys, int[] degrees, int[] starts, int[] ranks) {
    for (@Parallel int row = 0; row < Tile.MAX_ROWS; row++) {
      if (row < scalars[ROWS]) {
        int length = starts[row + 1] - starts[row];
        if (KernelBodies.drawsWholeRow(degrees[row], length)) {
          KernelBodies.drawRow(keys[row], degrees[row], starts[row], length, ranks);
        }
      }
      // The second task passes this stamp on, which shows that both ran.
      if (row == 0) {
        ranks[Tile.MAX_ELEMENTS] = commonStamp(stampOf(keys), stampOf(degrees), stampOf(starts));
      }
    }
  }

  static void drawElements(int[] scalars, long[] keys, int[] degrees, int[] starts, int[] ranks) {
    for (@Parallel int i = 0; i < Tile.MAX_ELEMENTS; i++) {
      if (i < scalars[ELEMENTS]) {
        int row = Tile.rowOf(starts, scalars[ROWS], i);
        int length = starts[row + 1] - starts[row];
        if (!KernelBodies.drawsWholeRow(degrees[row], length)) {
          ranks[i] = KernelBodies.drawOne(keys[row], degrees[row], length, i - starts[row]);
        }
      }
      if (i == 0) {
        ranks[ranks.length - 1] =
            ranks[Tile.MAX_ELEMENTS] == stampOf(scalars) ? stampOf(scalars) : 0;
      }
    }
  }

  void run(long[] keys, int[] degrees, int[] starts, int rows, int[] ranks) {
    for (Tile tile : Tile.cover(starts, rows)) {
      scalars[ROWS] = tile.rows();
      scalars[ELEMENTS] = tile.elements();
      System.arraycopy(keys, tile.firstRow(), keyBuffer, 0, tile.rows());
      System.arraycopy(degrees, tile.firstRow(), degreeBuffer, 0, tile.rows());
      tile.copyStarts(starts, startBuffer);
      launcher.run();
      System.arraycopy(rankBuffer, 0, ranks, tile.firstElement(), tile.elements());
    }
  }
}
