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

  private final Work cpu;
  private final Work tornado;
  private final Counter failures;
  private boolean deviceUnusable;

  private record Work(Counter calls, Counter nanos) {
    Work(MetricGroup metrics) {
      this(metrics.counter("kernel_calls"), metrics.counter("kernel_nanos"));
    }
  }

  public KernelMetrics(MetricGroup metrics) {
    cpu = new Work(metrics.addGroup("backend", "cpu"));
    tornado = new Work(metrics.addGroup("backend", "tornado"));
    failures = metrics.counter("device_failures");
  }

  @Override
  public void around(KernelChoice backEnd, Runnable call) {
    Work work = backEnd == KernelChoice.CPU ? cpu : tornado;
    long start = System.nanoTime();
    call.run();
    work.nanos().inc(System.nanoTime() - start);
    work.calls().inc();
  }

  @Override
  public void deviceUnusable() {
    deviceUnusable = true;
  }

  /** Names the back end. That it is the CPU is news only if there is a device. */
  void announce(String feed, Kernels kernels) {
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
