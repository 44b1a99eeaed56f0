package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.batchmill.testing.SkewedGraph;
import io.batchmill.tornado.TornadoProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the real driver refuse each transfer and launch of each kernel in turn. */
class RefusedLaunchTest {
  @TempDir Path folder;

  /** Runs in the child JVM. */
  static final class Probe {
    private static final Path REFUSE = Path.of(System.getenv("REFUSE_FILE"));
    private static final Kernels CPU = new CpuKernels();
    private static int calls;

    private Probe() {}

    public static void main(String[] args) throws IOException {
      Kernels device = KernelChoice.TORNADO.open();
      for (Kernel kernel : Kernel.values()) {
        int failures = 0;
        for (int passing = 0; !Files.exists(REFUSE); passing++) {
          Files.writeString(REFUSE, "" + passing);
          try {
            assertSameAsCpu(kernel, device);
          } catch (IllegalStateException e) {
            assertThat(e).hasMessageContaining("the driver did not carry out a launch");
            failures++;
            Files.writeString(REFUSE, "" + passing);
            Kernels auto =
                AutoKernels.on(device, new BreakEvenSizes(Map.of(kernel, 0)), KernelListener.NONE);
            assertSameAsCpu(kernel, auto);
            assertThat(auto.name()).startsWith("cpu (auto: ");
          }
        }
        Files.delete(REFUSE);
        assertThat(failures)
            .as("an input, the launch and the output of %s", kernel)
            .isGreaterThan(2);
        assertSameAsCpu(kernel, device);
      }
      refuseEachCallOfHops(device);
      System.out.println("ALL NOTICED");
    }

    /** Each run has another seed, so that what an earlier one left on the device would be wrong. */
    private static void refuseEachCallOfHops(Kernels device) throws IOException {
      int failures = 0;
      for (int passing = 0; !Files.exists(REFUSE); passing++) {
        Map<String, Object> keys =
            Map.of("seed", passing, "batch-size", 40, "edge-fields", List.of("id"));
        List<Integer> expected = SkewedGraph.run(CPU, 100, 0, keys);
        Files.writeString(REFUSE, "" + passing);
        try {
          assertThat(SkewedGraph.run(device, 100, 0, keys)).isEqualTo(expected);
        } catch (IllegalStateException e) {
          assertThat(e).hasMessageContaining("the driver did not carry out");
          failures++;
        }
      }
      assertThat(failures).as("two calls of two hops each").isGreaterThan(100);
      // The first call passes, and the device fails in mid-run.
      Files.writeString(REFUSE, "150");
      Kernels auto =
          AutoKernels.on(
              new TornadoProvider().open(0), new BreakEvenSizes(Map.of()), KernelListener.NONE);
      assertThat(SkewedGraph.run(auto, 30_000, 0, Map.of()))
          .isEqualTo(SkewedGraph.run(CPU, 30_000, 0, Map.of()));
      assertThat(auto.name()).contains("the driver did not carry out");
    }

    /** Each call has other arguments, so that an earlier output would be wrong. */
    private static void assertSameAsCpu(Kernel kernel, Kernels kernels) {
      calls++;
      assertThat(output(kernel, kernels)).as("%s", kernel).isEqualTo(output(kernel, CPU));
    }

    private static int[] output(Kernel kernel, Kernels kernels) {
      int[] out = new int[200];
      int[] starts = {0, 1 + calls % 50, out.length};
      int[] values = IntStream.range(0, out.length).map(i -> i + calls).toArray();
      switch (kernel) {
        case SHUFFLE -> kernels.shuffle(calls, out.length, out);
        case DRAW ->
            kernels.draw(new long[] {calls, -calls}, new int[] {500 + calls, 900}, starts, 2, out);
        case PAD -> kernels.pad(values, starts, 2, out.length / 2, 0, -calls, false, out);
        case EXCLUDE -> {
          byte[] keep = new byte[out.length];
          long[] hidden = {calls, 2L * calls};
          kernels.exclude(
              IntStream.of(values).asLongStream().toArray(),
              starts,
              2,
              hidden,
              new int[] {0, calls % 2},
              new int[] {2, 2},
              keep);
          return IntStream.range(0, keep.length).map(i -> keep[i]).toArray();
        }
      }
      return out;
    }
  }

  @Test
  void tornadoFailsAndAutoGoesOnWithTheCpu() throws Exception {
    List<String> flags = ChildJvm.FLAGS;
    assumeTrue(
        !String.join(" ", flags).contains("tornado.drivers.ptx"), "PTX needs no OpenCL driver");
    Path driver = folder.resolve("refusing_driver.so");
    ChildJvm.run(
        new ProcessBuilder(
            "cc",
            "-shared",
            "-fPIC",
            "-o",
            driver.toString(),
            "src/test/resources/refusing_driver.c",
            "-ldl"));

    ProcessBuilder child = ChildJvm.of(flags, Probe.class);
    child.environment().merge("LD_PRELOAD", driver.toString(), (first, ours) -> first + ":" + ours);
    child.environment().put("REFUSE_FILE", folder.resolve("refuse").toString());
    assertThat(ChildJvm.run(child)).contains("ALL NOTICED");
  }
}
