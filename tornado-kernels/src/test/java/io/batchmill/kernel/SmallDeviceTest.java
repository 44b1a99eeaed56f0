package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.testing.SkewedGraph;
import io.batchmill.tornado.TornadoProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Gives the hops 1 MiB of a real device's memory. */
class SmallDeviceTest {
  /** Runs in the child JVM. */
  static final class Probe {
    private Probe() {}

    public static void main(String[] args) {
      Kernels device = KernelChoice.TORNADO.open();
      // A call has room for only some of its batches, and dead segments fill the memory again and
      // again.
      Map<String, Object> small =
          Map.of(
              "batch-size",
              20,
              "fanouts",
              List.of(4, 2),
              "retention",
              "10 ms",
              "edge-fields",
              List.of("id", "time"));
      assertThat(SkewedGraph.run(device, 60_000, 0, small)).isEqualTo(onCpu(60_000, small));

      assertTooSmall(device, "one batch", 7000, Map.of("batch-size", 2000));
      assertTooSmall(
          device,
          "the graph",
          90_000,
          Map.of("batch-size", 20, "fanouts", List.of(1), "train-from", 126));
      assertThat(SkewedGraph.run(device, 1000, 0, small)).isEqualTo(onCpu(1000, small));
      System.out.println("ALL NOTICED");
    }

    private static List<Integer> onCpu(int rows, Map<String, Object> keys) {
      return SkewedGraph.run(new CpuKernels(), rows, 0, keys);
    }

    private static void assertTooSmall(
        Kernels device, String what, int rows, Map<String, Object> keys) {
      String message = "the device's memory is too small for " + what;
      assertThatThrownBy(() -> SkewedGraph.run(device, rows, 0, keys))
          .hasMessageContaining(message)
          .hasMessageContaining("-Dtornado.device.memory");
      Kernels auto =
          AutoKernels.on(
              new TornadoProvider().open(0), new BreakEvenSizes(Map.of()), KernelListener.NONE);
      assertThat(SkewedGraph.run(auto, rows, 0, keys)).isEqualTo(onCpu(rows, keys));
      assertThat(auto.name()).contains(message);
    }
  }

  @Test
  void tornadoFailsAndAutoGoesOnWithTheCpu() throws Exception {
    List<String> flags = new ArrayList<>(ChildJvm.FLAGS);
    flags.add("-Dtornado.device.memory=17MB");
    assertThat(ChildJvm.run(ChildJvm.of(flags, Probe.class))).contains("ALL NOTICED");
  }
}
