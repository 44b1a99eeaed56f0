package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.testing.SkewedGraph;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests what becomes of a feed whose device cannot sample its hops, or samples them wrongly. */
class HopFallbackTest {
  private static Kernels device(Function<HopRequest, List<List<HopResult>>> sampleHops) {
    return (Kernels)
        Proxy.newProxyInstance(
            DeviceKernels.class.getClassLoader(),
            new Class<?>[] {DeviceKernels.class},
            (proxy, method, arguments) ->
                method.getName().equals("sampleHops")
                    ? sampleHops.apply((HopRequest) arguments[0])
                    : method.invoke(new CpuKernels(), arguments));
  }

  private static void assertOnlyAutoGoesOn(Kernels device, int subtasks, String reason) {
    Kernels auto = AutoKernels.on(device, new BreakEvenSizes(Map.of()), KernelListener.NONE);
    assertThat(SkewedGraph.run(auto, 500, subtasks, Map.of()))
        .isEqualTo(SkewedGraph.run(new CpuKernels(), 500, subtasks, Map.of()));
    assertThat(auto.name()).startsWith("cpu (auto: ").contains(reason);
    Kernels tornado = new InstrumentedKernels(KernelChoice.TORNADO, device, KernelListener.NONE);
    assertThatThrownBy(() -> SkewedGraph.run(tornado, 500, subtasks, Map.of()))
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aDeviceThatFails(int subtasks) {
    assertOnlyAutoGoesOn(
        device(
            request -> {
              throw new IllegalStateException("unplugged");
            }),
        subtasks,
        "unplugged");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aDeviceThatFindsNoEdges(int subtasks) {
    Function<HopRequest.Batch, List<HopResult>> nothing =
        batch ->
            Stream.of(batch.ids().length, 0)
                .map(
                    nodes ->
                        new HopResult(
                            new int[nodes + 1], new int[0], new long[0], new int[0], List.of(), 0))
                .toList();
    assertOnlyAutoGoesOn(
        device(request -> request.batches().stream().map(nothing).toList()),
        subtasks,
        "sampled other edges than the cpu");
  }

  @Test
  void aFeedThatADeviceCannotDrawStaysOnTheCpu() {
    Kernels tornado =
        new InstrumentedKernels(
            KernelChoice.TORNADO, device(request -> List.of()), KernelListener.NONE);
    Map<String, Object> keys = Map.of("strategy", "recent");
    assertThat(SkewedGraph.run(tornado, 500, 0, keys))
        .isEqualTo(SkewedGraph.run(new CpuKernels(), 500, 0, keys));
  }

  @Test
  void autoGivesTheDeviceTheSizesAtWhichItIsFaster() {
    long[] now = {0};
    HopTimes times = new HopTimes(() -> now[0]);
    Function<Long, String> call =
        seeds ->
            times.runFaster(
                seeds,
                () -> {
                  now[0] += 10_000 + seeds;
                  return "device";
                },
                () -> {
                  now[0] += 4 * seeds;
                  return "cpu";
                },
                done -> 1);
    for (int trial = 0; trial < 6; trial++) {
      assertThat(Stream.of(100L, 4000L, 100_000L).map(call))
          .containsOnly(trial % 2 == 0 ? "device" : "cpu");
    }
    // At 4,000 it is faster, but by less than the margin.
    assertThat(Stream.of(100L, 4000L, 100_000L).map(call)).containsExactly("cpu", "cpu", "device");
  }
}
