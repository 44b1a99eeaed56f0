package io.batchmill.kernel;

/** Observes the kernel calls and device failures of one thread, for metrics. */
public interface KernelListener {
  KernelListener NONE = new KernelListener() {};

  /** Wraps a call, which it must run. The back end is never {@link KernelChoice#AUTO}. */
  default void around(KernelChoice backEnd, Runnable call) {
    call.run();
  }

  /** Called when {@link KernelChoice#AUTO} finds an accelerator but cannot open it. */
  default void deviceUnusable() {}

  /** Called when a device fails and {@link KernelChoice#AUTO} falls back to the CPU. */
  default void deviceFailed() {}

  /** Opens kernels as {@link KernelChoice#open} does, and has them report to this listener. */
  default Kernels open(KernelChoice choice) {
    return choice.open(this);
  }
}
