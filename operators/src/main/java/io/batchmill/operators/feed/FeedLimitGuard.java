package io.batchmill.operators.feed;

import io.batchmill.input.FeedLimit;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/** Ends the job for good at a {@link FeedLimit}, and names the feed and the stage. */
public final class FeedLimitGuard {
  private FeedLimitGuard() {}

  public static void run(AbstractStreamOperator<?> stage, Runnable work) {
    try {
      work.run();
    } catch (FeedLimit.Exceeded e) {
      throw new SuppressRestartsException(
          new IllegalStateException(
              stage.getOperatorConfig().getOperatorName() + ": " + e.getMessage()));
    }
  }
}
