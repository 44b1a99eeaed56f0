package io.batchmill.tornado;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.kernel.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kernel on a real device, against the CPU back end. */
class TornadoKernelsTest {
  private static final int BEYOND_A_BUFFER = 2 * Tile.MAX_ELEMENTS + 17;
  private static final long[] EXTREMES = {
    Long.MIN_VALUE, Integer.MIN_VALUE, -1, 0, 1, 1L << 32, Long.MAX_VALUE
  };

  /** Outputs are one longer than needed, so that a write past their end shows. */
  private static void assertSame(int size, BiConsumer<Kernels, int[]> call) {
    int[] expected = new int[size + 1];
    Arrays.fill(expected, -77);
    int[] actual = expected.clone();
    call.accept(new CpuKernels(), expected);
    try (Kernels device = KernelChoice.TORNADO.open()) {
      assertThat(device.name()).startsWith("tornado on ");
      call.accept(device, actual);
    }
    assertThat(Arrays.mismatch(expected, actual)).as("first difference of %d", size).isEqualTo(-1);
  }

  static Stream<Named<int[]>> shapes() {
    Random random = new Random(1);
    return Stream.of(
        shape("no rows", IntStream.empty()),
        shape("empty rows", IntStream.of(0, 0, 0)),
        shape("mixed rows", random.ints(500, 0, 130)),
        shape("more rows than a buffer", random.ints(2L * Tile.MAX_ROWS + 5, 0, 4)),
        shape("more elements than a buffer", random.ints(9000, 50, 70)),
        shape(
            "rows longer than a buffer",
            IntStream.of(3, BEYOND_A_BUFFER, 0, 9, Tile.MAX_ELEMENTS, 1)));
  }

  private static Named<int[]> shape(String name, IntStream lengths) {
    int[] starts = IntStream.concat(IntStream.of(0), lengths).toArray();
    Arrays.parallelPrefix(starts, Integer::sum);
    return Named.of(name, starts);
  }

  @Test
  void shuffle() {
    for (int size : new int[] {0, 1, 2, 3, 6, 32, 33, 64, 513, 40_000, Tile.MAX_ELEMENTS}) {
      for (long key : EXTREMES) {
        assertSame(size, (kernels, out) -> kernels.shuffle(key, size, out));
      }
    }
    assertSame(BEYOND_A_BUFFER, (kernels, out) -> kernels.shuffle(-3, BEYOND_A_BUFFER, out));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void draw(int[] starts) {
    int rows = starts.length - 1;
    Random random = new Random(rows);
    long[] keys = LongStream.concat(Arrays.stream(EXTREMES), random.longs(rows)).toArray();
    int[] degrees = new int[rows];
    for (int row = 0; row < rows; row++) {
      int length = starts[row + 1] - starts[row];
      degrees[row] =
          switch (row % 5) {
            case 0 -> length;
            case 1 -> Integer.MAX_VALUE;
            default -> length + random.nextInt(1 << random.nextInt(30));
          };
    }
    assertSame(starts[rows], (kernels, out) -> kernels.draw(keys, degrees, starts, rows, out));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void exclude(int[] starts) {
    int rows = starts.length - 1;
    Random random = new Random(rows);
    for (int extra : new int[] {0, 2000, 2 * ExcludePlan.MAX_HIDDEN}) {
      long[] hidden =
          LongStream.concat(Arrays.stream(EXTREMES), random.longs(extra)).sorted().toArray();
      int[] from = new int[rows];
      int[] to = new int[rows];
      long[] values = new long[starts[rows]];
      for (int row = 0; row < rows; row++) {
        int count = row % 4 == 1 ? hidden.length : random.nextInt(4);
        from[row] = random.nextInt(hidden.length - count + 1);
        to[row] = from[row] + count;
        for (int i = starts[row]; i < starts[row + 1]; i++) {
          int near = Math.floorMod(from[row] - 1 + random.nextInt(count + 2), hidden.length);
          values[i] = hidden[near] + random.nextInt(2);
        }
      }
      assertSame(
          values.length,
          (kernels, out) -> {
            byte[] keep = new byte[out.length];
            kernels.exclude(values, starts, rows, hidden, from, to, keep);
            Arrays.setAll(out, i -> keep[i]);
          });
    }
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void pad(int[] starts) {
    int rows = starts.length - 1;
    int[] tokens = new Random(rows).ints(starts[rows]).toArray();
    for (int width : new int[] {0, 1, rows < 10 ? Tile.MAX_ELEMENTS + 9 : 61}) {
      for (int shift :
          new int[] {0, 1, -2, Tile.MAX_ELEMENTS + 20, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
        for (boolean timeMajor : new boolean[] {false, true}) {
          assertSame(
              rows * width,
              (kernels, out) ->
                  kernels.pad(tokens, starts, rows, width, shift, ~shift, timeMajor, out));
        }
      }
    }
  }

  @Test
  void aRowLongerThanItsDegreeIsRefused() {
    assertThatThrownBy(
            () ->
                KernelChoice.TORNADO
                    .open()
                    .draw(new long[1], new int[] {2}, new int[] {0, 3}, 1, new int[3]))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void threadsDoNotDisturbEachOther() throws Exception {
    List<Callable<Boolean>> workers = new ArrayList<>();
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      workers.add(
          () -> {
            // A cancelled task's call must still finish, and leave the interrupt in place.
            Thread.currentThread().interrupt();
            for (int iteration = 0; iteration < 5; iteration++) {
              int[] starts =
                  shape("random", random.ints(random.nextInt(20, 200), 0, 80)).getPayload();
              int size = starts[starts.length - 1];
              assertSame(size, (kernels, out) -> kernels.shuffle(size, size, out));
              draw(starts);
              exclude(starts);
              assertSame(
                  50,
                  (kernels, out) ->
                      kernels.pad(starts, new int[] {0, 20}, 1, 50, 1, size, false, out));
            }
            return Thread.interrupted();
          });
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(workers.size())) {
      for (Future<Boolean> stillInterrupted : threads.invokeAll(workers)) {
        assertThat(stillInterrupted.get()).isTrue();
      }
    }
  }
}
