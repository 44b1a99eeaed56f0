package io.batchmill.benchmarks;

import static java.util.Objects.requireNonNull;

import io.batchmill.input.Rejection;
import io.batchmill.kernel.DeviceKernels;
import io.batchmill.kernel.HopBackEnd;
import io.batchmill.kernel.HopRequest;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.kernel.Kernels;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Compares the core sampler and the whole job on a device with the same on the CPU. */
final class DeviceBenchmarks {
  private static final int IN_FLIGHT = HopRequest.MAX_BATCHES;
  private static final int WARM_UP_TURNS = 20;
  private static final int TURNS = 15;

  private DeviceBenchmarks() {}

  /** One side's costs of a turn. */
  private record Turn(double wall, double javaThreads, double process, long bytes) {}

  static void sampler() throws Rejection {
    Kernels kernels = KernelChoice.TORNADO.open();
    CoreGraphFeed cpu = new CoreGraphFeed(CoreGraphFeed.KEYS);
    CoreGraphFeed device = new CoreGraphFeed(CoreGraphFeed.KEYS, kernels);
    for (CoreGraphFeed graph : List.of(cpu, device)) {
      graph.load(Rmat.STANDARD, BenchmarkJobs.WINDOWS);
    }
    for (int turn = 0; turn < WARM_UP_TURNS; turn++) {
      requireSameBatches(cpu, device);
    }
    List<Turn> onCpu = new ArrayList<>();
    List<Turn> onDevice = new ArrayList<>();
    DeviceKernels.Traffic before = traffic(kernels);
    long edgesBefore = cpu.sampledEdges();
    for (int turn = 0; turn < TURNS; turn++) {
      onCpu.add(turn(cpu));
      onDevice.add(turn(device));
    }
    DeviceKernels.Traffic warm = traffic(kernels);
    double edges = (double) (cpu.sampledEdges() - edgesBefore) / TURNS;
    long uploaded = warm.uploadedBytes() - before.uploadedBytes();
    System.out.printf(
        "%n%s%n%n| Core sampler, %d batches in flight | Device | CPU | Ratio |%n|---|---|---|---|%n",
        kernels.name(), IN_FLIGHT);
    row("M edges per wall second", onDevice, onCpu, turn -> edges / turn.wall / 1e6);
    row(
        "CPU ms of Java threads per batch",
        onDevice,
        onCpu,
        turn -> 1e3 * turn.javaThreads / IN_FLIGHT);
    row("CPU ms of the process per batch", onDevice, onCpu, turn -> 1e3 * turn.process / IN_FLIGHT);
    long batchBytes = onDevice.stream().mapToLong(Turn::bytes).sum();
    System.out.printf(
        Locale.ROOT,
        "| KB uploaded per batch | %.1f | | %.3f of its size |%n",
        uploaded / 1e3 / TURNS / IN_FLIGHT,
        (double) uploaded / batchBytes);
    System.out.printf(
        Locale.ROOT,
        "| Round trips per batch | %.2f | | |%n",
        (double) (warm.roundTrips() - before.roundTrips()) / TURNS / IN_FLIGHT);

    long[] added = Rmat.STANDARD.pairs(Rmat.STANDARD.pairs(), Rmat.STANDARD.pairs() / 100);
    cpu.add(added);
    device.add(added);
    requireSameBatches(cpu, device);
    long afterUpdate = traffic(kernels).uploadedBytes() - warm.uploadedBytes() - uploaded / TURNS;
    System.out.printf(
        Locale.ROOT,
        "| MB uploaded for 1%% new edges | %.2f | | %.3f of the graph's %.0f |%n",
        afterUpdate / 1e6,
        (double) afterUpdate / device.mappedBytes(),
        device.mappedBytes() / 1e6);
  }

  private static void requireSameBatches(CoreGraphFeed cpu, CoreGraphFeed device) {
    BatchCheck.require(
        Arrays.deepEquals(cpu.sample(IN_FLIGHT).toArray(), device.sample(IN_FLIGHT).toArray()),
        "both back ends make the same batches");
  }

  private static DeviceKernels.Traffic traffic(Kernels kernels) {
    return HopBackEnd.of(kernels)
        .sampleHops(0, DeviceKernels::traffic, () -> new DeviceKernels.Traffic(0, 0), done -> 1);
  }

  private static Turn turn(CoreGraphFeed graph) {
    double javaThreads = javaThreadSeconds();
    double process = Meter.cpuSeconds();
    double wall = Turns.wallSeconds();
    long bytes = graph.sampleBytes(IN_FLIGHT);
    return new Turn(
        Turns.wallSeconds() - wall,
        javaThreadSeconds() - javaThreads,
        Meter.cpuSeconds() - process,
        bytes);
  }

  /** Leaves out the driver's threads, and on both sides the collector's and the compiler's. */
  private static double javaThreadSeconds() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getAllThreadIds())
            .map(threads::getThreadCpuTime)
            .filter(nanos -> nanos > 0)
            .sum()
        / 1e9;
  }

  /** The whole job runs twice with each back end, in turns. */
  static void job(BrokerProcess broker) throws Exception {
    JobBenchmarks.sendGraphAndTargets(broker, JobBenchmarks.TARGETS);
    Map<String, List<Double>> rates = new HashMap<>();
    for (String kernels : List.of("cpu", "tornado", "tornado", "cpu")) {
      JobBenchmarks.Sampled run =
          JobBenchmarks.sample(
              broker, "output-" + System.nanoTime(), Map.of(), Map.of("kernels", kernels));
      Arrays.stream(run.rates(JobBenchmarks.Progress::wall, run.count("sampled_edges")))
          .forEach(rates.computeIfAbsent(kernels, unused -> new ArrayList<>())::add);
    }
    row(
        "The whole job, M edges per wall second",
        requireNonNull(rates.get("tornado")),
        requireNonNull(rates.get("cpu")),
        rate -> rate / 1e6);
  }

  private static <T> void row(
      String name, List<T> device, List<T> cpu, ToDoubleFunction<T> figure) {
    double[] ours = device.stream().mapToDouble(figure).sorted().toArray();
    double[] theirs = cpu.stream().mapToDouble(figure).sorted().toArray();
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %.2f |%n",
        name,
        spread(ours),
        spread(theirs),
        ours[ours.length / 2] / theirs[theirs.length / 2]);
  }

  private static String spread(double[] sorted) {
    return String.format(
        Locale.ROOT,
        "%.3g (%.3g to %.3g)",
        sorted[sorted.length / 2],
        sorted[0],
        sorted[sorted.length - 1]);
  }
}
