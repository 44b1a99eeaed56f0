package io.batchmill.operators.feed;

import io.batchmill.disk.LocalDiskException;
import io.batchmill.input.FeedLimit;
import java.util.function.BooleanSupplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Fails the job without restarts when a {@link FeedLimit} is exceeded, naming the feed and the
 * operator. It also explains a failure of the local disk.
 */
public final class FeedLimitGuard {
  private FeedLimitGuard() {}

  public static void run(AbstractStreamOperator<?> operator, Runnable work) {
    test(
        operator,
        () -> {
          work.run();
          return true;
        });
  }

  public static SuppressRestartsException failure(String operator, FeedLimit.Exceeded cause) {
    return new SuppressRestartsException(
        new IllegalStateException(operator + ": " + cause.getMessage()));
  }

  /** Returns the work's result. */
  static boolean test(AbstractStreamOperator<?> operator, BooleanSupplier work) {
    try {
      return work.getAsBoolean();
    } catch (FeedLimit.Exceeded e) {
      throw failure(operator.getOperatorConfig().getOperatorName(), e);
    } catch (InternalError e) {
      // This is how the JVM reports that a page of a mapped file could not be read.
      throw new LocalDiskException("a local file of the graph cannot be read", e);
    }
  }
}
