package io.batchmill.kernel;

import static java.util.Objects.requireNonNull;

import java.util.NoSuchElementException;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Loads the {@link KernelProvider} from the system class path, the only place where TornadoVM can
 * read kernels. Under Flink's child-first class loading, that path has its own copy of our
 * interfaces, so calls go through a {@link ClassLoaderBridge}.
 */
final class ProviderLoader {
  private static final int OLDEST_JDK = 25;
  private static final String SERVICE = "META-INF/services/" + KernelProvider.class.getName();

  private ProviderLoader() {}

  static KernelProvider load() {
    ClassLoader system = ClassLoader.getSystemClassLoader();
    if (system.getResource(SERVICE) == null) {
      throw new KernelsUnavailableException(whyAbsent(), null);
    }
    try {
      Class<?> service = Class.forName(KernelProvider.class.getName(), false, system);
      return (KernelProvider)
          requireNonNull(
              ClassLoaderBridge.convert(
                  ServiceLoader.load(service, system).iterator().next(),
                  KernelProvider.class.getClassLoader()));
    } catch (UnsupportedClassVersionError e) {
      throw new KernelsUnavailableException(
          "TornadoVM needs JDK "
              + OLDEST_JDK
              + " and this is JDK "
              + Runtime.version().feature()
              + "; point JAVA_HOME at JDK "
              + OLDEST_JDK,
          e);
    } catch (ClassNotFoundException
        | ServiceConfigurationError
        | LinkageError
        | NoSuchElementException e) {
      throw new KernelsUnavailableException(
          "the tornado-kernels module did not load ("
              + e
              + "); put the batchmill-core jar of the same version beside its jar",
          e);
    }
  }

  private static String whyAbsent() {
    if (KernelProvider.class.getResource("/" + SERVICE) != null) {
      return "TornadoVM cannot read kernels from a job's jar; put the batchmill-tornado-kernels and batchmill-core jars in Flink's lib/";
    }
    return "the tornado-kernels module is not built or not on the class path; set TORNADOVM_HOME to a TornadoVM SDK, then build and run with JDK "
        + OLDEST_JDK;
  }
}
