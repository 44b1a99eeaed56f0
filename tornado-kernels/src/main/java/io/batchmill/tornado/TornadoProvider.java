package io.batchmill.tornado;

import io.batchmill.kernel.KernelProvider;
import io.batchmill.kernel.Kernels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Offers TornadoVM's devices. It names no TornadoVM type, so it loads where the SDK is missing. */
public final class TornadoProvider implements KernelProvider {
  private static final String ADD_FLAGS =
      "start the JVM with the flags that scripts/tornado-flags prints";

  @Override
  public List<String> devices() {
    requireFlags();
    // TornadoVM reads this once, when it starts. By default it refuses methods as large as a hop's.
    System.setProperty("tornado.compiler.fullInlining", "true");
    String advice = "; install the device's OpenCL driver, and check that clinfo lists it";
    List<String> names;
    try {
      names = DeviceThread.call(() -> Device.all().stream().map(device -> device.name()).toList());
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "TornadoVM found no device (" + e.getMessage() + ")" + advice, e);
    }
    if (names.isEmpty()) {
      throw new IllegalStateException("TornadoVM found no device" + advice);
    }
    return names;
  }

  @Override
  public boolean isAccelerator(int device) {
    return DeviceThread.call(() -> Device.all().get(device).isAccelerator());
  }

  @Override
  public Kernels open(int device) {
    return DeviceThread.call(() -> new TornadoKernels(Device.all().get(device)));
  }

  private static void requireFlags() {
    if (ModuleLayer.boot().findModule("tornado.runtime").isEmpty()) {
      String home = System.getenv("TORNADOVM_HOME");
      throw new IllegalStateException(
          home == null || !Files.isDirectory(Path.of(home, "share", "java", "tornado"))
              ? "TORNADOVM_HOME names no TornadoVM SDK; install one, set the variable, and "
                  + ADD_FLAGS
              : "TornadoVM's JVM flags are missing; " + ADD_FLAGS);
    }
    // Otherwise a kernel that fails to compile runs as plain Java and passes the self-check.
    if (!"false".equalsIgnoreCase(System.getProperty("tornado.recover.bailout"))) {
      throw new IllegalStateException(
          "the flag -Dtornado.recover.bailout=false is missing; " + ADD_FLAGS);
    }
  }
}
