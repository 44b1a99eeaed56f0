package io.batchmill.kernel;

import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Decides whether a device or the CPU samples whole hops. An instance serves one thread. */
public interface HopBackEnd {
  /** Returns the back end that goes with kernels which a {@link KernelChoice} has opened. */
  static HopBackEnd of(Kernels kernels) {
    return kernels instanceof HopBackEnd backEnd
        ? backEnd
        : new InstrumentedKernels(KernelChoice.CPU, kernels, KernelListener.NONE);
  }

  /** Whether {@link #sampleHops} may use a device, so that batches should wait for each other. */
  boolean hasDevice();

  /** The kernels for steps that the CPU samples. A device is too slow for their small calls. */
  Kernels cpu();

  /**
   * Calls one of two functions that give the same result, or both if the device fails.
   *
   * @param seeds how many nodes the first hop starts from
   * @param shareDone tells what share of the batches a result has
   */
  <T> T sampleHops(
      long seeds,
      Function<DeviceKernels, T> onDevice,
      Supplier<T> onCpu,
      ToDoubleFunction<T> shareDone);
}
