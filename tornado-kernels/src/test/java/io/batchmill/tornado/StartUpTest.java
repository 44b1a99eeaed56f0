package io.batchmill.tornado;

import static io.batchmill.kernel.ChildJvm.FLAGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.batchmill.kernel.ChildJvm;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.kernel.KernelsUnavailableException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests what a user is told when the JVM lacks something that TornadoVM needs. */
class StartUpTest {

  @TempDir Path folder;

  /** Runs in the child JVM. */
  static final class Probe {
    private Probe() {}

    public static void main(String[] args) {
      System.out.println("AUTO " + KernelChoice.AUTO.open().name());
      try {
        System.out.println("TORNADO " + KernelChoice.TORNADO.open().name());
      } catch (KernelsUnavailableException e) {
        System.out.println("REFUSED " + e.getMessage());
      }
    }
  }

  private void assertRefused(String reason, List<String> flags, Map<String, String> environment)
      throws Exception {
    ProcessBuilder builder = ChildJvm.of(flags, Probe.class);
    builder.environment().putAll(environment);
    String output = ChildJvm.run(builder);
    assertThat(output.lines())
        .anyMatch(line -> line.startsWith("AUTO cpu (auto: "))
        .anyMatch(line -> line.startsWith("REFUSED ") && line.contains(reason));
  }

  private static List<String> flagsWithout(String prefix) {
    return FLAGS.stream().filter(flag -> !flag.startsWith(prefix)).toList();
  }

  @Test
  void withoutAnSdk() throws Exception {
    assertRefused(
        "TORNADOVM_HOME names no TornadoVM SDK",
        List.of(),
        Map.of("TORNADOVM_HOME", folder.toString()));
  }

  @Test
  void withoutFlags() throws Exception {
    assertRefused("JVM flags are missing", List.of(), Map.of());
    assertRefused("bailout=false is missing", flagsWithout("-Dtornado.recover"), Map.of());
  }

  @Test
  void withoutADevice() throws Exception {
    assumeTrue(
        !String.join(" ", FLAGS).contains("tornado.drivers.ptx"), "PTX needs no OpenCL driver");
    assertRefused("found no device", FLAGS, Map.of("OCL_ICD_VENDORS", folder.toString()));
  }

  @Test
  void withKernelsThatDoNotCompile() throws Exception {
    List<String> flags = new ArrayList<>(FLAGS);
    flags.add("-Dtornado.opencl.compiler.flags=-no-such-option");
    assumeTrue(
        !String.join(" ", FLAGS).contains("tornado.drivers.ptx"), "PTX needs no OpenCL compiler");
    assertRefused("failed the self-check", flags, Map.of());
  }

  @Test
  void autoTakesOnlyAnAccelerator() {
    List<String> lines = KernelChoice.describeDevices();
    assertThat(lines)
        .startsWith("cpu: available")
        .anyMatch(line -> line.contains("passed the self-check"));
    boolean accelerated =
        lines.stream().anyMatch(line -> line.matches(".*(GPU|ACCELERATOR)\\) passed.*"));
    assertThat(KernelChoice.AUTO.open().name())
        .startsWith(accelerated ? "tornado on" : "cpu (auto: TornadoVM found no accelerator");
  }
}
