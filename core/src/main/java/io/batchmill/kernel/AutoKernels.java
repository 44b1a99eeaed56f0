package io.batchmill.kernel;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends the calls that a device is faster at to it for as long as it works, and all others to the
 * CPU.
 */
final class AutoKernels extends DelegatingKernels {
  private static final System.Logger LOG = System.getLogger(AutoKernels.class.getName());

  private final KernelListener listener;
  private final Kernels cpu;
  private final BreakEvenSizes breakEven;
  private @Nullable Kernels device;
  private String whyCpu = "the device was closed";

  private AutoKernels(Kernels device, BreakEvenSizes breakEven, KernelListener listener) {
    this.listener = listener;
    this.cpu = new InstrumentedKernels(KernelChoice.CPU, new CpuKernels(), listener);
    this.device = new InstrumentedKernels(KernelChoice.TORNADO, device, listener);
    this.breakEven = breakEven;
  }

  static Kernels on(Kernels device, BreakEvenSizes breakEven, KernelListener listener) {
    return new AutoKernels(device, breakEven, listener);
  }

  /** With nothing to choose, calls take the very path that {@code kernels: cpu} gives them. */
  static Kernels onCpu(String reason, KernelListener listener) {
    return new InstrumentedKernels(cpuName(reason), KernelChoice.CPU, new CpuKernels(), listener);
  }

  private static String cpuName(String reason) {
    return "cpu (auto: " + reason + ")";
  }

  @Override
  public String name() {
    return device == null ? cpuName(whyCpu) : device.name() + " (auto: " + breakEven + ")";
  }

  @Override
  void route(Kernel kernel, long elements, Consumer<Kernels> call) {
    Kernels chosen = device;
    if (chosen == null || !breakEven.favoursDevice(kernel, elements)) {
      call.accept(cpu);
      return;
    }
    try {
      call.accept(chosen);
    } catch (RuntimeException | LinkageError | InternalError e) {
      // Bad arguments fail here too, and are then not held against the device.
      call.accept(cpu);
      whyCpu = chosen.name() + " failed: " + e.getMessage();
      LOG.log(System.Logger.Level.WARNING, "Kernels continue on the cpu, because " + whyCpu);
      listener.deviceFailed();
      close();
    }
  }

  @Override
  public void close() {
    Kernels open = device;
    device = null;
    if (open != null) {
      open.close();
    }
  }
}
