package io.batchmill.kernel;

import java.util.function.Consumer;

/** One back end, whose calls pass a watch. */
final class WatchedKernels extends RoutedKernels {
  private final String name;
  private final KernelChoice backEnd;
  private final Kernels kernels;
  private final KernelWatch watch;

  WatchedKernels(KernelChoice backEnd, Kernels kernels, KernelWatch watch) {
    this(kernels.name(), backEnd, kernels, watch);
  }

  WatchedKernels(String name, KernelChoice backEnd, Kernels kernels, KernelWatch watch) {
    this.name = name;
    this.backEnd = backEnd;
    this.kernels = kernels;
    this.watch = watch;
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
    watch.around(backEnd, () -> call.accept(kernels));
  }

  @Override
  public void close() {
    kernels.close();
  }
}
