package io.batchmill.cli;

import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.util.IOUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;

/** Closes the resources of a command, the latest first, if Ctrl-C ends the process. */
final class ShutdownHandler implements AutoCloseable {
  private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
  private final Thread hook = new Thread(this::onShutdown);
  private final List<AutoCloseable> signals = new ArrayList<>();
  private final AtomicBoolean stopping = new AtomicBoolean();

  ShutdownHandler(AutoCloseable first) {
    open.add(first);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  <T extends AutoCloseable> T closeFirst(T resource) {
    open.addFirst(resource);
    return resource;
  }

  /**
   * Runs some work on a stop signal, before Flink's own shutdown hooks can disturb it. A second
   * signal exits without waiting for the work.
   */
  void beforeShutdown(AutoCloseable work) throws ReflectiveOperationException {
    for (StopSignal signal : StopSignal.values()) {
      signals.add(
          signal.handle(
              () -> {
                if (!stopping.getAndSet(true)) {
                  IOUtils.closeQuietly(work);
                }
                System.exit(signal.exitStatus);
              }));
    }
  }

  private void onShutdown() {
    stopping.set(true);
    // Flink's own shutdown hooks delete the tasks' files, which would log needless failures.
    Configurator.setLevel("org.apache.flink.runtime.taskmanager.Task", Level.OFF);
    FatalErrorFilter.ignoreFromNowOn();
    IOUtils.closeAllQuietly(open);
  }

  /**
   * Calls some work. If the process is stopping by then, this blocks until it ends, so that
   * failures caused by the stop are not reported.
   */
  <T> T callUnlessStopped(Callable<T> work) throws Exception {
    try {
      return work.call();
    } finally {
      if (stopping.get()) {
        Thread.sleep(Long.MAX_VALUE);
      }
    }
  }

  @Override
  public void close() {
    if (!stopping.get()) {
      IOUtils.closeAllQuietly(signals);
      Runtime.getRuntime().removeShutdownHook(hook);
    }
  }
}
