package io.batchmill.tornado;

import static io.batchmill.tornado.Launcher.STAMP;
import static io.batchmill.tornado.Launcher.stampOf;

import io.batchmill.random.Permutation;
import java.util.List;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Runs the shuffle kernel, with one device thread per element. */
final class ShufflePlan {
  private static final int KEY = 0;
  private static final int SIZE = 1;
  private static final int FIRST = 2;

  private final long[] scalars = new long[3 + STAMP];
  private final int[] outBuffer = new int[Tile.MAX_ELEMENTS + STAMP];
  private final Launcher launcher;

  ShufflePlan(Device device) {
    launcher =
        device.launcher(
            "shuffle",
            List.of((Object) scalars),
            outBuffer,
            graph -> graph.task("tile", ShufflePlan::shuffleTile, scalars, outBuffer));
  }

  static void shuffleTile(long[] scalars, int[] out) {
    for (@Parallel int i = 0; i < Tile.MAX_ELEMENTS; i++) {
      if (i < scalars[SIZE] - scalars[FIRST]) {
        out[i] = Permutation.at(scalars[KEY], (int) scalars[SIZE], (int) scalars[FIRST] + i);
      }
      if (i == 0) {
        out[out.length - 1] = stampOf(scalars);
      }
    }
  }

  void run(long key, int size, int[] out) {
    scalars[KEY] = key;
    scalars[SIZE] = size;
    for (Tile tile : Tile.cover(new int[] {0, size}, 1)) {
      scalars[FIRST] = tile.firstElement();
      launcher.run();
      System.arraycopy(outBuffer, 0, out, tile.firstElement(), tile.elements());
    }
  }
}
