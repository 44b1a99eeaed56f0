package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.random.Permutation;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the choice of a back end, with fake devices that fail on demand. */
class DeviceSelectorTest {
  private static final int LARGE = 5_000;

  private final List<String> events = new ArrayList<>();
  private final KernelListener listener =
      new KernelListener() {
        @Override
        public void around(KernelChoice backEnd, Runnable call) {
          events.add(backEnd.name());
          call.run();
        }

        @Override
        public void deviceUnusable() {
          events.add("unusable");
        }

        @Override
        public void deviceFailed() {
          events.add("failure");
        }
      };

  private static DeviceSelector devices(FakeProvider provider) {
    return new DeviceSelector(
        () -> provider,
        device ->
            new BreakEvenSizes(
                Arrays.stream(Kernel.values())
                    .collect(Collectors.toMap(kernel -> kernel, kernel -> LARGE))));
  }

  /** Runs the CPU's kernels, and records the calls that reach it. */
  private static final class FakeProvider implements KernelProvider {
    final List<String> calls = new ArrayList<>();
    final boolean[] accelerators;
    String wrongKernel = "";
    boolean broken;

    FakeProvider(boolean... accelerators) {
      this.accelerators = accelerators;
    }

    @Override
    public List<String> devices() {
      return IntStream.range(0, accelerators.length).mapToObj(device -> "unit" + device).toList();
    }

    @Override
    public boolean isAccelerator(int device) {
      return accelerators[device];
    }

    @Override
    public Kernels open(int device) {
      return (Kernels)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Kernels.class},
              (proxy, method, arguments) -> {
                if (arguments == null) {
                  return "unit" + device;
                }
                calls.add(method.getName());
                if (broken) {
                  throw new InternalError("unplugged");
                }
                boolean skip = device == 0 && method.getName().equals(wrongKernel);
                return skip ? null : method.invoke(new CpuKernels(), arguments);
              });
    }
  }

  @Test
  void withoutTheModuleOnlyTornadoFails() {
    assertThat(KernelChoice.CPU.open().name()).isEqualTo("cpu");
    assertThat(KernelChoice.AUTO.open().name())
        .startsWith("cpu (auto: the tornado-kernels module is not built");
    assertThatThrownBy(KernelChoice.TORNADO::open)
        .isInstanceOf(KernelsUnavailableException.class)
        .hasMessageContaining("set TORNADOVM_HOME");
    assertThat(KernelChoice.describeDevices()).hasSize(2).last().asString().contains("not built");
  }

  @Test
  void autoSkipsACpuDeviceButTornadoUsesIt() {
    FakeProvider provider = new FakeProvider(false);
    DeviceSelector devices = devices(provider);
    assertThat(devices.openAuto(listener).name())
        .isEqualTo("cpu (auto: TornadoVM found no accelerator, only unit0)");
    assertThat(provider.calls).isEmpty();
    assertThat(events).isEmpty();
    assertThat(devices.openBest().name()).isEqualTo("unit0");
    assertThat(devices(new FakeProvider(false, true)).openBest().name()).isEqualTo("unit1");
  }

  @Test
  void theSelfCheckRunsOnceAndOnlyLargeCallsReachTheDevice() {
    FakeProvider provider = new FakeProvider(true);
    DeviceSelector devices = devices(provider);
    devices.openAuto(listener).close();
    assertThat(provider.calls).contains("shuffle", "draw", "exclude", "pad");
    provider.calls.clear();
    Kernels auto = devices.openAuto(listener);
    for (int size : new int[] {LARGE - 1, LARGE}) {
      int[] starts = {0, size};
      auto.shuffle(1, size, new int[size]);
      auto.draw(new long[1], new int[] {size}, starts, 1, new int[size]);
      auto.exclude(new long[size], starts, 1, new long[0], new int[1], new int[1], new byte[size]);
      auto.pad(new int[size], starts, 1, size, 0, 0, false, new int[size]);
      assertThat(provider.calls).hasSize(size == LARGE ? 4 : 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shuffle", "draw", "exclude", "pad"})
  void aWrongKernelDisqualifiesItsDevice(String kernel) {
    FakeProvider provider = new FakeProvider(true);
    provider.wrongKernel = kernel;
    DeviceSelector devices = devices(provider);
    String reason = "unit0 failed the self-check (" + kernel + " gave";
    assertThatThrownBy(devices::openBest).hasMessageStartingWith(reason);
    assertThat(devices.openAuto(listener).name()).startsWith("cpu (auto: " + reason);
    assertThat(events).containsExactly("unusable");
    assertThat(devices.describe().get(1)).contains(reason);

    FakeProvider withSpare = new FakeProvider(true, true);
    withSpare.wrongKernel = kernel;
    assertThat(devices(withSpare).openAuto(listener).name()).startsWith("unit1");
  }

  @Test
  void autoFallsBackWhenItsDeviceFailsButNotOnBadArguments() {
    FakeProvider provider = new FakeProvider(true);
    Kernels auto = devices(provider).openAuto(listener);
    assertThatThrownBy(() -> auto.shuffle(1, LARGE, new int[1]))
        .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    assertThat(auto.name()).startsWith("unit0");

    provider.broken = true;
    events.clear();
    provider.calls.clear();
    for (long key : new long[] {1, 2}) {
      int[] out = new int[LARGE];
      auto.shuffle(key, LARGE, out);
      assertThat(out)
          .isEqualTo(IntStream.range(0, LARGE).map(i -> Permutation.at(key, LARGE, i)).toArray());
    }
    assertThat(provider.calls).hasSize(1);
    assertThat(events).containsExactly("TORNADO", "CPU", "failure", "CPU");
    assertThat(auto.name()).isEqualTo("cpu (auto: unit0 failed: unplugged)");
  }
}
