package io.batchmill.kernel;

/** Sees the work of one thread's kernels, for metrics. */
public interface KernelListener {
  KernelListener NOBODY = new KernelListener() {};

  /**
   * Must run the call. The back end is {@link KernelChoice#CPU} or {@link KernelChoice#TORNADO}.
   */
  default void around(KernelChoice backEnd, Runnable call) {
    call.run();
  }

  /** {@link KernelChoice#AUTO} found an accelerator, and could not open it. */
  default void deviceUnusable() {}

  /** {@link KernelChoice#AUTO} has given its device up. */
  default void deviceFailed() {}

  /** Opens kernels as {@link KernelChoice#open} does, under this watch. */
  default Kernels open(KernelChoice choice) {
    return choice.open(this);
  }
}
