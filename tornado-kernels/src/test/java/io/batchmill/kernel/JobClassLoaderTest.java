package io.batchmill.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.testing.SkewedGraph;
import io.batchmill.tornado.TornadoProvider;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Samples as a job on a cluster does: with its own copy of core, and only our two jars in lib/. */
class JobClassLoaderTest {
  /** Runs in the child JVM. */
  static final class TaskManager {
    private TaskManager() {}

    public static void main(String[] args) throws Exception {
      List<URL> jars = new ArrayList<>();
      for (String entry : System.getenv("JOB_CLASS_PATH").split(File.pathSeparator, -1)) {
        jars.add(Path.of(entry).toUri().toURL());
      }
      try (URLClassLoader job =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        ((Runnable) job.loadClass(Job.class.getName()).getConstructor().newInstance()).run();
      }
    }
  }

  public static final class Job implements Runnable {
    @Override
    public void run() {
      assertThat(Kernels.class.getClassLoader()).isNotSameAs(ClassLoader.getSystemClassLoader());
      Map<String, Object> keys = Map.of("exclude", "id");
      assertThat(SkewedGraph.run(KernelChoice.TORNADO.open(), 8000, 0, keys))
          .isEqualTo(SkewedGraph.run(new CpuKernels(), 8000, 0, keys));
      System.out.println("SAME BATCHES");
    }
  }

  @Test
  void aJobWithItsOwnCopyOfCoreReachesTheDevice() throws Exception {
    List<String> lib = new ArrayList<>();
    for (Class<?> each : List.of(Kernels.class, TornadoProvider.class, TaskManager.class)) {
      lib.add(Path.of(each.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    ProcessBuilder child =
        ChildJvm.of(ChildJvm.FLAGS, String.join(File.pathSeparator, lib), TaskManager.class);
    child.environment().put("JOB_CLASS_PATH", System.getProperty("java.class.path"));
    assertThat(ChildJvm.run(child)).contains("SAME BATCHES");
  }
}
