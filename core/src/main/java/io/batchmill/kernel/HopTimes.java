package io.batchmill.kernel;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Times both back ends on a feed's own hops, and chooses the faster for each size of call. What a
 * hop costs depends on the graph, so no workload at start-up could tell.
 */
final class HopTimes {
  /** The first calls upload the graph and compile code, so the best of these many counts. */
  private static final int TRIALS = 3;

  /** The graph changes and the JIT compiler catches up, so the trials are repeated. */
  private static final int CALLS_PER_ROUND = 1024;

  private final LongSupplier clock;
  private final Map<Integer, Round> roundBySize = new HashMap<>();

  /** Has each side's least nanoseconds per seed. */
  private static final class Round {
    int calls;
    double device = Double.MAX_VALUE;
    double cpu = Double.MAX_VALUE;
  }

  HopTimes(LongSupplier clock) {
    this.clock = clock;
  }

  <T> T runFaster(
      long seeds, Supplier<T> onDevice, Supplier<T> onCpu, ToDoubleFunction<T> shareDone) {
    Round round =
        roundBySize.compute(
            Long.numberOfLeadingZeros(seeds) / 2,
            (size, last) -> last == null || last.calls == CALLS_PER_ROUND ? new Round() : last);
    int call = round.calls++;
    if (call >= 2 * TRIALS) {
      return BreakEvenSizes.MARGIN * round.device < round.cpu ? onDevice.get() : onCpu.get();
    }
    long start = clock.getAsLong();
    T result = call % 2 == 0 ? onDevice.get() : onCpu.get();
    double perSeed =
        (clock.getAsLong() - start) / Math.max(1, seeds * shareDone.applyAsDouble(result));
    if (call % 2 == 0) {
      round.device = Math.min(round.device, perSeed);
    } else {
      round.cpu = Math.min(round.cpu, perSeed);
    }
    return result;
  }
}
