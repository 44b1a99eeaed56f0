package io.batchmill.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Wraps the kernels of one back end, and reports each call to a {@link KernelListener}. */
final class InstrumentedKernels extends DelegatingKernels implements HopBackEnd {
  private final String name;
  private final KernelChoice backEnd;
  private final Kernels kernels;
  private final KernelListener listener;

  InstrumentedKernels(KernelChoice backEnd, Kernels kernels, KernelListener listener) {
    this(kernels.name(), backEnd, kernels, listener);
  }

  InstrumentedKernels(String name, KernelChoice backEnd, Kernels kernels, KernelListener listener) {
    this.name = name;
    this.backEnd = backEnd;
    this.kernels = kernels;
    this.listener = listener;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int elementsPerLaunch() {
    return backEnd == KernelChoice.TORNADO ? KernelProvider.ELEMENTS_PER_LAUNCH : 0;
  }

  @Override
  void route(Kernel kernel, long elements, Consumer<Kernels> call) {
    listener.around(backEnd, () -> call.accept(kernels));
  }

  @Override
  public void close() {
    kernels.close();
  }

  @Override
  public boolean hasDevice() {
    return backEnd == KernelChoice.TORNADO;
  }

  @Override
  public Kernels cpu() {
    return hasDevice()
        ? new InstrumentedKernels(KernelChoice.CPU, new CpuKernels(), listener)
        : this;
  }

  @Override
  public <T> T sampleHops(
      long seeds,
      Function<DeviceKernels, T> onDevice,
      Supplier<T> onCpu,
      ToDoubleFunction<T> shareDone) {
    if (!hasDevice()) {
      return onCpu.get();
    }
    List<T> result = new ArrayList<>();
    listener.around(backEnd, () -> result.add(onDevice.apply((DeviceKernels) kernels)));
    return result.get(0);
  }
}
