package io.batchmill.kernel;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code kernels: auto}: it sends a call to the device if that was measured to be faster
 * at its size, and otherwise to the CPU. Once the device fails, all calls go to the CPU.
 */
final class AutoKernels extends DelegatingKernels implements HopBackEnd {
  private static final System.Logger LOG = System.getLogger(AutoKernels.class.getName());

  private final KernelListener listener;
  private final Kernels cpu;
  private final BreakEvenSizes breakEven;
  private final HopTimes hopTimes;
  private @Nullable InstrumentedKernels device;
  private String fallbackReason = "the device was closed";

  private AutoKernels(Kernels device, BreakEvenSizes breakEven, KernelListener listener) {
    this.listener = listener;
    this.cpu = new InstrumentedKernels(KernelChoice.CPU, new CpuKernels(), listener);
    this.device = new InstrumentedKernels(KernelChoice.TORNADO, device, listener);
    this.breakEven = breakEven;
    this.hopTimes = new HopTimes(KernelChoice.CLOCK);
  }

  static Kernels on(Kernels device, BreakEvenSizes breakEven, KernelListener listener) {
    return new AutoKernels(device, breakEven, listener);
  }

  /** Without a device, this returns the plain CPU kernels, so that calls pay for no routing. */
  static Kernels onCpu(String reason, KernelListener listener) {
    return new InstrumentedKernels(cpuName(reason), KernelChoice.CPU, new CpuKernels(), listener);
  }

  private static String cpuName(String reason) {
    return "cpu (auto: " + reason + ")";
  }

  @Override
  public String name() {
    return device == null ? cpuName(fallbackReason) : device.name() + " (auto: " + breakEven + ")";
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
      // If the arguments were at fault, the CPU throws too, and the device stays in use.
      call.accept(cpu);
      giveUp(chosen, e);
    }
  }

  @Override
  public boolean hasDevice() {
    return device != null;
  }

  @Override
  public Kernels cpu() {
    return cpu;
  }

  @Override
  public <T> T sampleHops(
      long seeds,
      Function<DeviceKernels, T> onDevice,
      Supplier<T> onCpu,
      ToDoubleFunction<T> shareDone) {
    InstrumentedKernels chosen = device;
    if (chosen == null) {
      return onCpu.get();
    }
    try {
      return hopTimes.runFaster(
          seeds, () -> chosen.sampleHops(seeds, onDevice, onCpu, shareDone), onCpu, shareDone);
    } catch (RuntimeException | LinkageError | InternalError e) {
      T result = onCpu.get();
      giveUp(chosen, e);
      return result;
    }
  }

  private void giveUp(Kernels failed, Throwable failure) {
    fallbackReason = failed.name() + " failed: " + failure.getMessage();
    LOG.log(System.Logger.Level.WARNING, "Kernels continue on the cpu, because " + fallbackReason);
    listener.deviceFailed();
    close();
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
