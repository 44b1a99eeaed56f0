package io.batchmill.kernel;

import java.util.List;

/**
 * A device back end, found through {@link java.util.ServiceLoader}. Calls may cross class loaders,
 * so nothing but JDK types and what {@link ClassLoaderBridge} converts passes through it.
 */
public interface KernelProvider {
  /** A launch transfers buffers of this capacity, however little of it a call uses. */
  int ELEMENTS_PER_LAUNCH = 1 << 18;

  /**
   * The devices' names, at least one. The other methods take an index into this list.
   *
   * @throws IllegalStateException saying why there is none, and what to do
   */
  List<String> devices();

  /** False for a device that is the host's processor. */
  boolean isAccelerator(int device);

  /** Returns {@link DeviceKernels}. Once one has been used, opening another is cheap. */
  Kernels open(int device);
}
