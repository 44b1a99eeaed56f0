package io.batchmill.kernel;

import java.util.List;

/**
 * The kernels of a device, which also keeps segments of graphs and samples whole hops from them.
 */
public interface DeviceKernels extends Kernels {
  /**
   * Returns the hops of each batch in order, or of as many as it has room for, but at least one.
   *
   * @throws IllegalStateException if the device fails, or has no room for the graph or one batch
   */
  List<List<HopResult>> sampleHops(HopRequest request);

  /** Returns the totals of {@link #sampleHops} on this device, for all its users. */
  Traffic traffic();

  /** A round trip is one wait for the device: a launch with its transfers, or a read. */
  record Traffic(long uploadedBytes, long roundTrips) {}
}
