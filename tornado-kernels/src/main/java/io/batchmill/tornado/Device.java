package io.batchmill.tornado;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoBackend;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/**
 * Holds a TornadoVM device and its execution plans, which last as long as the JVM. Only the {@link
 * DeviceThread} may use it.
 */
final class Device {
  private static final long OTHER_BUFFERS = 16 << 20;

  private static @Nullable List<Device> all;

  private final TornadoDevice device;
  private final String name;
  private @Nullable Plans plans;
  private @Nullable HopPlan hops;

  record Plans(ShufflePlan shuffle, DrawPlan draw, ExcludePlan exclude, PadPlan pad) {}

  private Device(TornadoDevice device) {
    this.device = device;
    name =
        device.getPhysicalDevice().getDeviceName().strip()
            + " ("
            + device.getTornadoVMBackend()
            + " "
            + device.getDeviceType()
            + ")";
  }

  static List<Device> all() {
    if (all == null) {
      TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
      List<Device> found = new ArrayList<>();
      for (int b = 0; b < runtime.getNumBackends(); b++) {
        TornadoBackend backend = runtime.getBackend(b);
        for (int d = 0; d < backend.getNumDevices(); d++) {
          found.add(new Device(backend.getDevice(d)));
        }
      }
      all = found;
    }
    return all;
  }

  String name() {
    return name;
  }

  boolean isAccelerator() {
    TornadoDeviceType type = device.getDeviceType();
    return type == TornadoDeviceType.GPU || type == TornadoDeviceType.ACCELERATOR;
  }

  Plans plans() {
    if (plans == null) {
      plans =
          new Plans(
              new ShufflePlan(this), new DrawPlan(this), new ExcludePlan(this), new PadPlan(this));
    }
    return plans;
  }

  HopPlan hops() {
    if (hops == null) {
      hops = new HopPlan(device, "hops" + all().indexOf(this), memoryForHops());
    }
    return hops;
  }

  /**
   * TornadoVM's own limit, less a share for the other kernels' buffers. An int addresses 16 GiB of
   * longs.
   */
  private long memoryForHops() {
    long limit = device.getDeviceContext().getMemoryManager().getHeapSize();
    if (limit <= OTHER_BUFFERS) {
      throw outOfMemory("any hop");
    }
    return Math.min(Math.min(limit - OTHER_BUFFERS, device.getMaxAllocMemory()), 16L << 30);
  }

  static IllegalStateException outOfMemory(String what) {
    return new IllegalStateException(
        "the device's memory is too small for "
            + what
            + "; raise -Dtornado.device.memory, or set kernels: auto or cpu");
  }

  /** Builds a kernel's task graph on this device. The caller adds the tasks. */
  Launcher launcher(
      String kernel, List<Object> inputs, Object output, UnaryOperator<TaskGraph> tasks) {
    TaskGraph graph =
        new TaskGraph(kernel + all().indexOf(this))
            .transferToDevice(DataTransferMode.EVERY_EXECUTION, inputs.toArray());
    tasks.apply(graph).transferToHost(DataTransferMode.EVERY_EXECUTION, output);
    return new Launcher(
        kernel, new TornadoExecutionPlan(graph.snapshot()).withDevice(device), inputs, output);
  }
}
