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

/** Closes what is open, the latest first, if Ctrl-C ends the process. */
final class Interruption implements AutoCloseable {
  private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
  private final Thread hook = new Thread(this::happen);
  private final List<AutoCloseable> signals = new ArrayList<>();
  private final AtomicBoolean happened = new AtomicBoolean();

  Interruption(AutoCloseable first) {
    open.add(first);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  <T extends AutoCloseable> T closeFirst(T thing) {
    open.addFirst(thing);
    return thing;
  }

  /**
   * Lets some work come before the shutdown, during which Flink's own hooks would spoil it. A
   * second signal does not wait for it.
   */
  void beforeShutdown(AutoCloseable work) throws ReflectiveOperationException {
    for (StopSignal signal : StopSignal.values()) {
      signals.add(
          signal.handle(
              () -> {
                if (!happened.getAndSet(true)) {
                  IOUtils.closeQuietly(work);
                }
                System.exit(signal.exitStatus);
              }));
    }
  }

  private void happen() {
    happened.set(true);
    // Flink's own shutdown hooks pull its files from under the tasks.
    Configurator.setLevel("org.apache.flink.runtime.taskmanager.Task", Level.OFF);
    FatalErrors.ignoreFromNowOn();
    IOUtils.closeAllQuietly(open);
  }

  /**
   * Does some work. What fails because of the interruption is not reported: the process just ends.
   */
  <T> T quietly(Callable<T> work) throws Exception {
    try {
      return work.call();
    } finally {
      if (happened.get()) {
        Thread.sleep(Long.MAX_VALUE);
      }
    }
  }

  @Override
  public void close() {
    if (!happened.get()) {
      IOUtils.closeAllQuietly(signals);
      Runtime.getRuntime().removeShutdownHook(hook);
    }
  }
}
