package io.batchmill.operators.feed;

import io.batchmill.kernel.KernelChoice;
import io.batchmill.kernel.KernelListener;
import io.batchmill.kernel.Kernels;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and times an operator's kernel calls, by back end. */
public final class KernelMetrics implements KernelListener {
  private static final Logger log = LoggerFactory.getLogger(KernelMetrics.class);

  private final Counters cpu;
  private final Counters tornado;
  private final Counter failures;
  private boolean deviceUnusable;

  private record Counters(Counter calls, Counter nanos) {
    Counters(MetricGroup metrics) {
      this(metrics.counter("kernel_calls"), metrics.counter("kernel_nanos"));
    }
  }

  public KernelMetrics(MetricGroup metrics) {
    cpu = new Counters(metrics.addGroup("backend", "cpu"));
    tornado = new Counters(metrics.addGroup("backend", "tornado"));
    failures = metrics.counter("device_failures");
  }

  @Override
  public void around(KernelChoice backEnd, Runnable call) {
    Counters counters = backEnd == KernelChoice.CPU ? cpu : tornado;
    long start = System.nanoTime();
    call.run();
    counters.nanos().inc(System.nanoTime() - start);
    counters.calls().inc();
  }

  @Override
  public void deviceUnusable() {
    deviceUnusable = true;
  }

  /**
   * Logs which back end runs the kernels. The CPU is worth a warning only if a device was found and
   * cannot be used.
   */
  void logBackEnd(String feed, Kernels kernels) {
    String line = feed + ": kernels: " + kernels.name();
    if (deviceUnusable) {
      log.warn("{}", line);
    } else if (kernels.name().startsWith("cpu")) {
      log.debug("{}", line);
    } else {
      log.info("{}", line);
    }
  }

  @Override
  public void deviceFailed() {
    failures.inc();
  }
}
