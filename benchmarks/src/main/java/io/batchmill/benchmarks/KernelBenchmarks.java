package io.batchmill.benchmarks;

import io.batchmill.input.Rejection;
import io.batchmill.kernel.BreakEvenSizes;
import io.batchmill.kernel.Kernel;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.kernel.Kernels;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Compares the kernel back ends in wall time, transfers included: on each kernel alone, then on the
 * whole sampler.
 */
final class KernelBenchmarks {

  private KernelBenchmarks() {}

  static void print() throws Rejection {
    try (Kernels cpu = KernelChoice.CPU.open();
        Kernels auto = KernelChoice.AUTO.open();
        Kernels control = KernelChoice.CPU.open();
        Kernels device = KernelChoice.TORNADO.open()) {
      System.out.printf(
          "%s: %s%nauto chose %s%n",
          device.name(), BreakEvenSizes.measure(cpu, device, System::nanoTime), auto.name());
      printKernels(cpu, auto, control, device);
    }
  }

  private static void printKernels(Kernels cpu, Kernels auto, Kernels control, Kernels device) {
    printHead("Kernel | Elements");
    for (Kernel kernel : Kernel.values()) {
      for (int size = 1_000; size <= 100_000_000; size *= 10) {
        Kernel.Workload workload = kernel.workload(size);
        BatchCheck.require(
            hash(kernel.workload(size), device) == hash(workload, cpu),
            "both back ends give the same");
        // The device is timed separately, because whatever runs after it finds cold caches.
        double[] onHost = seconds(List.of(cpu, auto, control), workload.call());
        printRow(
            String.format(Locale.ROOT, "%s | %,d", kernel, size),
            size,
            onHost,
            seconds(List.of(device), workload.call())[0]);
      }
    }
  }

  private static int hash(Kernel.Workload workload, Kernels kernels) {
    workload.call().accept(kernels);
    return workload.hashOfOutput().getAsInt();
  }

  private static void printHead(String work) {
    System.out.printf(
        "%n| %s | CPU, M/s | Device, M/s | Device / CPU | Auto / CPU | CPU / CPU |%n|---|---|---|---|---|---|---|%n",
        work);
  }

  /** The host's times are those of cpu, auto and a second cpu, which shows how much is noise. */
  private static void printRow(String work, long size, double[] host, double device) {
    double cpu = host[0];
    System.out.printf(
        Locale.ROOT,
        "| %s | %.1f | %.1f | %.3f | %.2f | %.2f |%n",
        work,
        size / cpu / 1e6,
        size / device / 1e6,
        cpu / device,
        cpu / host[1],
        cpu / host[2]);
  }

  private static <T> double[] seconds(List<T> sides, Consumer<T> work) {
    return seconds(sides, work, 6, 0.3);
  }

  /** Returns each side's median time. The sides alternate for at least these turns and seconds. */
  private static <T> double[] seconds(List<T> sides, Consumer<T> work, int turns, double seconds) {
    List<LongArrayList> times = Stream.generate(LongArrayList::new).limit(sides.size()).toList();
    long end = System.nanoTime() + (long) (seconds * 1e9);
    for (int turn = 0; turn < turns || System.nanoTime() < end; turn++) {
      for (int i = 0; i < sides.size(); i++) {
        int side = (turn + i) % sides.size();
        long start = System.nanoTime();
        work.accept(sides.get(side));
        times.get(side).add(System.nanoTime() - start);
      }
    }
    return times.stream()
        .mapToDouble(all -> all.longStream().sorted().toArray()[all.size() / 2] / 1e9)
        .toArray();
  }
}
