package io.batchmill.kernel;

import io.batchmill.PublicApi;
import java.util.List;
import java.util.function.LongSupplier;

/** The {@code kernels} setting: which back end runs the {@link Kernels}. */
@PublicApi
public enum KernelChoice {
  /**
   * An accelerator for the calls that it is measured to be faster at, and the CPU for the rest.
   * Never fails.
   */
  AUTO,
  CPU,
  /** TornadoVM for every call, on an accelerator if there is one and else on its first device. */
  TORNADO;

  /** Times the back ends. Nothing else in core reads a clock. */
  static final LongSupplier CLOCK = System::nanoTime;

  private static final DeviceSelector DEVICES =
      new DeviceSelector(
          ProviderLoader::load, device -> BreakEvenSizes.measure(new CpuKernels(), device, CLOCK));

  /**
   * Opens kernels for one thread. Any thread may call this; only the first use of a device is slow.
   *
   * @throws KernelsUnavailableException if this is {@link #TORNADO} and it cannot run here
   */
  public Kernels open() {
    return open(KernelListener.NONE);
  }

  Kernels open(KernelListener listener) {
    return switch (this) {
      case AUTO -> DEVICES.openAuto(listener);
      case CPU -> new InstrumentedKernels(this, new CpuKernels(), listener);
      case TORNADO -> new InstrumentedKernels(this, DEVICES.openBest(), listener);
    };
  }

  /**
   * One line for the CPU, then one per device with its self-check's result, or why there is none.
   */
  public static List<String> describeDevices() {
    return DEVICES.describe();
  }
}
