package io.batchmill.kernel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses among a provider's devices, and opens only those that pass the {@link SelfCheck}. */
final class DeviceSelector {
  private final Supplier<KernelProvider> loader;
  private final Function<Kernels, BreakEvenSizes> measure;
  private final Set<Integer> passed = new HashSet<>();
  private final Map<Integer, KernelsUnavailableException> failed = new HashMap<>();
  private @Nullable DeviceList deviceList;
  private @Nullable BreakEvenSizes breakEven;

  private record DeviceList(
      KernelProvider provider, List<String> names, List<Integer> accelerators) {}

  DeviceSelector(Supplier<KernelProvider> loader, Function<Kernels, BreakEvenSizes> measure) {
    this.measure = measure;
    this.loader = loader;
  }

  synchronized Kernels openBest() {
    List<Integer> accelerators = listDevices().accelerators();
    return openFirstWorking(accelerators.isEmpty() ? List.of(0) : accelerators);
  }

  synchronized Kernels openAuto(KernelListener listener) {
    try {
      List<Integer> accelerators = listDevices().accelerators();
      if (accelerators.isEmpty()) {
        return AutoKernels.onCpu(
            "TornadoVM found no accelerator, only " + String.join(", ", listDevices().names()),
            listener);
      }
      if (breakEven == null) {
        try (Kernels kernels = openFirstWorking(accelerators)) {
          breakEven = measure.apply(kernels);
        }
      }
      return AutoKernels.on(openFirstWorking(accelerators), breakEven, listener);
    } catch (RuntimeException | LinkageError | InternalError e) {
      if (deviceList != null) {
        listener.deviceUnusable();
      }
      return AutoKernels.onCpu(String.valueOf(e.getMessage()), listener);
    }
  }

  synchronized List<String> describe() {
    List<String> lines = new ArrayList<>(List.of("cpu: available"));
    try {
      for (int device = 0; device < listDevices().names().size(); device++) {
        lines.add("tornado: " + describe(device));
      }
    } catch (KernelsUnavailableException e) {
      lines.add("tornado: unavailable: " + e.getMessage());
    }
    return lines;
  }

  private String describe(int device) {
    try {
      open(device).close();
      return listDevices().names().get(device)
          + " passed the self-check; "
          + (listDevices().accelerators().contains(device)
              ? "auto may use it"
              : "auto skips it, as it is no accelerator");
    } catch (KernelsUnavailableException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private DeviceList listDevices() {
    if (deviceList == null) {
      KernelProvider provider = loader.get();
      try {
        List<String> names = provider.devices();
        List<Integer> accelerators =
            IntStream.range(0, names.size()).filter(provider::isAccelerator).boxed().toList();
        deviceList = new DeviceList(provider, names, accelerators);
      } catch (RuntimeException e) {
        throw new KernelsUnavailableException(String.valueOf(e.getMessage()), e);
      }
    }
    return deviceList;
  }

  private Kernels openFirstWorking(List<Integer> candidates) {
    try {
      return open(candidates.get(0));
    } catch (KernelsUnavailableException e) {
      if (candidates.size() == 1) {
        throw e;
      }
      return openFirstWorking(candidates.subList(1, candidates.size()));
    }
  }

  private Kernels open(int device) {
    KernelsUnavailableException failure = failed.get(device);
    if (failure == null) {
      try {
        if (!passed.contains(device)) {
          try (Kernels kernels = listDevices().provider().open(device)) {
            SelfCheck.run(kernels);
          }
          passed.add(device);
        }
        return listDevices().provider().open(device);
      } catch (RuntimeException | LinkageError | InternalError e) {
        failure =
            new KernelsUnavailableException(
                listDevices().names().get(device)
                    + " failed the self-check ("
                    + e.getMessage()
                    + "); update its driver or set kernels: cpu",
                e);
        failed.put(device, failure);
      }
    }
    throw failure;
  }
}
