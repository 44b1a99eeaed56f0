package io.batchmill.tornado;

import java.lang.reflect.Array;
import java.util.List;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;

/**
 * Launches a kernel, and makes sure that it ran. When the driver refuses a transfer or a launch,
 * TornadoVM raises nothing and the output keeps its last contents. So every buffer ends with one
 * more element, its <i>stamp</i>. The host writes the launch's number there in each input, and the
 * kernel copies it to the output if they all agree.
 */
final class Launcher {
  /** The number of elements that the stamp adds to a buffer. */
  static final int STAMP = 1;

  private final String kernel;
  private final TornadoExecutionPlan plan;
  private final List<Object> inputs;
  private final Object output;

  /** The number of the current launch. It is a byte so that it fits every buffer, and never 0. */
  private byte stamp;

  private byte lastConfirmed;

  Launcher(String kernel, TornadoExecutionPlan plan, List<Object> inputs, Object output) {
    this.kernel = kernel;
    this.plan = plan;
    this.inputs = inputs;
    this.output = output;
  }

  void run() {
    do {
      stamp = (byte) (stamp % Byte.MAX_VALUE + 1);
    } while (stamp == lastConfirmed);
    inputs.forEach(input -> Array.setByte(input, last(input), stamp));
    // A plan retains every launch's result, which leaks memory. Each with...() gives a view that
    // shares the compiled code but has its own results, so each launch goes through a fresh one.
    plan.withoutThreadInfo().execute();
    if (Array.getLong(output, last(output)) != stamp) {
      throw new IllegalStateException(
          "the driver did not carry out a launch of "
              + kernel
              + "; check the device, or set kernels: cpu");
    }
    lastConfirmed = stamp;
  }

  private static int last(Object buffer) {
    return Array.getLength(buffer) - 1;
  }

  // The methods below run on the device.

  static int stampOf(int[] buffer) {
    return buffer[buffer.length - 1];
  }

  static int stampOf(long[] buffer) {
    return (int) buffer[buffer.length - 1];
  }

  /** Returns the stamp if all three are equal, and 0 otherwise. */
  static int commonStamp(int first, int second, int third) {
    return ((first ^ second) | (first ^ third)) == 0 ? first : 0;
  }
}
