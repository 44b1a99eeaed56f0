package io.batchmill.cli;

import io.batchmill.kernel.KernelChoice;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** The {@code devices} command prints where kernels can run. */
@Command(name = "devices", description = "List the kernel back ends and devices, or why not.")
final class DevicesCommand implements Runnable {
  @Spec CommandSpec spec = CommandSpec.create();

  @Override
  public void run() {
    KernelChoice.describeDevices().forEach(spec.commandLine().getOut()::println);
  }
}
