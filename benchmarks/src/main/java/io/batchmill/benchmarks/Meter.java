package io.batchmill.benchmarks;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/**
 * Measures in the CPU time of the whole process, so that garbage collection and compilation count.
 */
public final class Meter {
  private Meter() {}

  /** Work to be timed, which returns how many items it processed. */
  interface Work {
    long run() throws Exception;
  }

  public static double cpuSeconds() {
    return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getProcessCpuTime()
        / 1e9;
  }

  /** Returns the bytes on the heap after a full collection. */
  static long usedHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Returns the size of all files that the JVM has mapped. */
  public static long mappedBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("mapped"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  static double threadSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }

  /** Returns items per CPU second, repeating the work for at least the given CPU seconds. */
  static double rate(double seconds, Work work) throws Exception {
    double start = cpuSeconds();
    long done = 0;
    do {
      done += work.run();
    } while (cpuSeconds() - start < seconds);
    return done / (cpuSeconds() - start);
  }

  /** Prints rates, after a few that warm the JVM up. The peers have a turn around each. */
  static void printRates(String name, int warmUps, int count, double seconds, Work work)
      throws Exception {
    double[] rates = new double[warmUps + count];
    for (int i = 0; i < rates.length; i++) {
      rates[i] = rate(seconds, work);
      if (i >= warmUps - 1) {
        Turns.pass();
      }
    }
    print(name, Arrays.copyOfRange(rates, warmUps, rates.length));
  }

  /** Prints one line of JSON, which compare.py reads. */
  static void print(String name, double... samples) {
    System.out.println(
        "{\"name\": \"" + name + "\", \"samples\": " + Arrays.toString(samples) + "}");
  }
}
