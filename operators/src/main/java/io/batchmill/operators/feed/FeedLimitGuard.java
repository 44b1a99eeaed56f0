package io.batchmill.operators.feed;

import io.batchmill.input.FeedLimit;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Fails the job without restarts when a {@link FeedLimit} is exceeded, naming the feed and the
 * operator.
 */
public final class FeedLimitGuard {
  private FeedLimitGuard() {}

  public static void run(AbstractStreamOperator<?> operator, Runnable work) {
    try {
      work.run();
    } catch (FeedLimit.Exceeded e) {
      throw new SuppressRestartsException(
          new IllegalStateException(
              operator.getOperatorConfig().getOperatorName() + ": " + e.getMessage()));
    }
  }
}
