package io.batchmill.operators.feed;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.runtime.io.AvailabilityProvider;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;

/**
 * An operator that emits from timers, a slice at a time and only while its output has room.
 * Checkpoint barriers can then pass between slices, however much output one watermark releases.
 */
abstract class TimerDrivenOperator<T> extends AbstractStreamOperator<T> {
  private static final long serialVersionUID = 1L;

  private transient boolean scheduled;
  private long emittedWatermark = Long.MIN_VALUE;

  /** Emits a bounded amount of output, and returns whether more may be due. */
  abstract boolean emitSlice() throws IOException;

  final void emitWhatIsDue() throws IOException {
    if (!scheduled && emitSlice()) {
      scheduled = true;
      var unused =
          CompletableFuture.allOf(
                  writers()
                      .map(AvailabilityProvider::getAvailableFuture)
                      .toArray(CompletableFuture<?>[]::new))
              .thenRun(this::scheduleSlice);
    }
  }

  /** Any thread may call this. The slice runs on the task thread. */
  private void scheduleSlice() {
    var unused =
        getProcessingTimeService()
            .registerTimer(
                getProcessingTimeService().getCurrentProcessingTime(),
                time -> {
                  scheduled = false;
                  emitWhatIsDue();
                });
  }

  final boolean outputHasRoom() {
    return writers().allMatch(AvailabilityProvider::isAvailable);
  }

  private Stream<ResultPartitionWriter> writers() {
    return Arrays.stream(getContainingTask().getEnvironment().getAllWriters());
  }

  final void emitWatermark(long tick) {
    if (tick > emittedWatermark) {
      emittedWatermark = tick;
      output.emitWatermark(new Watermark(tick));
    }
  }
}
