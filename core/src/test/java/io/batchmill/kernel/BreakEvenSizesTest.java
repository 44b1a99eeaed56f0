package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;
import org.junit.jupiter.api.Test;

class BreakEvenSizesTest {
  private long now;

  /** Does no work, and moves the clock on by what a call would cost. */
  private Kernels costing(ToLongBiFunction<Kernel, Long> cost) {
    return new DelegatingKernels() {
      @Override
      public String name() {
        return "model";
      }

      @Override
      void route(Kernel kernel, long elements, Consumer<Kernels> call) {
        now += cost.applyAsLong(kernel, elements);
      }
    };
  }

  @Test
  void aDeviceGetsOnlyTheCallsThatItClearlyWins() {
    Kernels device =
        costing(
            (kernel, size) ->
                switch (kernel) {
                  case SHUFFLE -> 100_000 + size;
                  case DRAW -> size;
                  case EXCLUDE -> 20 * size;
                  case PAD -> 9 * size;
                });
    BreakEvenSizes measured =
        BreakEvenSizes.measure(costing((kernel, size) -> 10 * size), device, () -> now);
    assertThat(measured).hasToString("it takes shuffle from 65536, draw from 1024 elements");
    assertThat(measured.favoursDevice(Kernel.PAD, Long.MAX_VALUE)).isFalse();
  }
}
