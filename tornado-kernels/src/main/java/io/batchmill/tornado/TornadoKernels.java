package io.batchmill.tornado;

import io.batchmill.kernel.DeviceKernels;
import io.batchmill.kernel.HopRequest;
import io.batchmill.kernel.HopResult;
import io.batchmill.kernel.KernelBodies;
import io.batchmill.kernel.Kernels;
import java.util.List;

/** Implements {@link Kernels} on a device's shared plans. It owns nothing, so it closes nothing. */
final class TornadoKernels implements DeviceKernels {
  private final String name;
  private final Device.Plans plans;
  private final Device device;

  TornadoKernels(Device device) {
    name = "tornado on " + device.name();
    plans = device.plans();
    this.device = device;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void shuffle(long key, int size, int[] out) {
    DeviceThread.run(() -> plans.shuffle().run(key, size, out));
  }

  @Override
  public void draw(long[] keys, int[] degrees, int[] starts, int rows, int[] ranks) {
    for (int row = 0; row < rows; row++) {
      KernelBodies.requireDrawable(row, degrees[row], starts[row + 1] - starts[row]);
    }
    DeviceThread.run(() -> plans.draw().run(keys, degrees, starts, rows, ranks));
  }

  @Override
  public void exclude(
      long[] values,
      int[] starts,
      int rows,
      long[] hidden,
      int[] hiddenFrom,
      int[] hiddenTo,
      byte[] keep) {
    DeviceThread.run(
        () -> plans.exclude().run(values, starts, rows, hidden, hiddenFrom, hiddenTo, keep));
  }

  @Override
  public void pad(
      int[] tokens,
      int[] starts,
      int rows,
      int width,
      int shift,
      int fill,
      boolean timeMajor,
      int[] out) {
    DeviceThread.run(
        () -> plans.pad().run(tokens, starts, rows, width, shift, fill, timeMajor, out));
  }

  @Override
  public List<List<HopResult>> sampleHops(HopRequest request) {
    return DeviceThread.call(() -> device.hops().run(request));
  }

  @Override
  public Traffic traffic() {
    return DeviceThread.call(() -> device.hops().traffic());
  }
}
