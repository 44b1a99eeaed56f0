package io.batchmill.kernel;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * For each kernel, the size from which a device was measured to beat one Java thread. The clock
 * only chooses a back end, and all of them give the same bytes.
 *
 * @param elements lacks the kernels that the device does not win
 */
public record BreakEvenSizes(Map<Kernel, Integer> elements) {
  private static final int SMALLEST = 1 << 10;

  /** This takes several launches already, so larger calls run at the same rate. */
  private static final int LARGEST = 1 << 20;

  private static final int REPEATS = 5;

  /** The device must be this many times as fast, because all operators have to share it. */
  static final double MARGIN = 1.5;

  public static BreakEvenSizes measure(Kernels cpu, Kernels device, LongSupplier clock) {
    Map<Kernel, Integer> elements = new EnumMap<>(Kernel.class);
    for (Kernel kernel : Kernel.values()) {
      // The largest size comes first, which also warms up the JIT compiler.
      for (int size = LARGEST; size >= SMALLEST; size /= 4) {
        Kernel.Workload workload = kernel.workload(size);
        if (MARGIN * fastest(workload, device, clock) >= fastest(workload, cpu, clock)) {
          break;
        }
        elements.put(kernel, size);
      }
    }
    return new BreakEvenSizes(elements);
  }

  private static long fastest(Kernel.Workload workload, Kernels kernels, LongSupplier clock) {
    long fastest = Long.MAX_VALUE;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
      long start = clock.getAsLong();
      workload.call().accept(kernels);
      fastest = Math.min(fastest, clock.getAsLong() - start);
    }
    return fastest;
  }

  boolean favoursDevice(Kernel kernel, long size) {
    Integer least = elements.get(kernel);
    return least != null && size >= least;
  }

  @Override
  public String toString() {
    return elements.isEmpty()
        ? "it is faster than the cpu at no size"
        : elements.entrySet().stream()
            .map(
                least ->
                    least.getKey().name().toLowerCase(Locale.ROOT) + " from " + least.getValue())
            .collect(Collectors.joining(", ", "it takes ", " elements"));
  }
}
