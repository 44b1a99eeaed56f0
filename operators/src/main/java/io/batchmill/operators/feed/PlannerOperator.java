package io.batchmill.operators.feed;

import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.feed.Feed;
import io.batchmill.kernel.Kernels;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.planner.BatchPlanner;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.window.Windows;
import java.io.IOException;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Runs a feed's {@link BatchPlanner}. */
final class PlannerOperator extends TimerDrivenOperator<PlannedBatch>
    implements OneInputStreamOperator<RowBlock, PlannedBatch> {
  private static final long serialVersionUID = 1L;
  private static final int SLICE_BATCHES = 256;
  private static final long BACKLOG_ROWS = 1 << 21;

  private final Feed feed;
  private final @Nullable String sourceUid;
  private final SavedSettings saved;
  private transient Kernels kernels;
  private transient BatchPlanner planner;
  private transient FreshnessGauge freshness;
  private transient PlannerReport reported;
  private volatile long backlog;
  private boolean inputEnded;

  PlannerOperator(Feed feed, @Nullable String sourceUid, SavedSettings saved) {
    this.saved = saved;
    this.feed = feed;
    this.sourceUid = sourceUid;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws IOException {
    for (StatePartitionStreamProvider state : context.getRawOperatorStateInputs()) {
      try {
        saved.checkAgainst(state.getStream());
      } catch (SettingException e) {
        throw new SuppressRestartsException(e);
      }
    }
  }

  @Override
  public void open() {
    MetricGroup metrics = FeedMetrics.of(this, feed.settings());
    KernelMetrics meter = new KernelMetrics(metrics);
    kernels = meter.open(feed.settings().kernels());
    meter.announce(feed.settings().name(), kernels);
    planner = new BatchPlanner(feed, kernels, KeyGroups.singleStore(this));
    reported = new PlannerReport(false, false);
    freshness = new FreshnessGauge();
    metrics.gauge("backlog_rows", () -> backlog);
    metrics.gauge("freshness_ms", freshness::millis);
  }

  @Override
  public void processElement(StreamRecord<RowBlock> rows) {
    planner.add(rows.getValue());
  }

  @Override
  public void processWatermark(Watermark mark) throws IOException {
    inputEnded |= mark.getTimestamp() == Windows.END;
    planner.advanceWatermark(mark.getTimestamp());
    emitWhatIsDue();
  }

  @Override
  boolean emitSlice() throws IOException {
    boolean more = emit(false);
    backlog = planner.backlog();
    PlannerReport report = new PlannerReport(backlog > BACKLOG_ROWS, inputEnded && !more);
    if (sourceUid != null && !report.equals(reported)) {
      report.sendTo(sourceUid, getContainingTask());
      reported = report;
    }
    return more;
  }

  /** Returns whether more may be due. */
  private boolean emit(boolean all) {
    Counts counts = new Counts();
    boolean more = true;
    for (int count = 0; more && (all || (count < SLICE_BATCHES && outputHasRoom())); count++) {
      PlannedBatch planned = planner.next(counts);
      more = planned != null;
      if (planned != null) {
        // Later stages move on to a tick only once the earlier ones are known to be over.
        emitWatermark(planned.rows().tick() - 1);
        output.collect(new StreamRecord<>(planned));
        if (!feed.settings().windows().isGlobal()) {
          freshness.planned(planned.rows().table().column(RowBlock.TIME).min());
        }
      }
    }
    if (!more && inputEnded) {
      planner
          .end(counts)
          .forEach(end -> output.collect(FeedMessages.ENDS, new StreamRecord<>(end)));
    }
    FeedMessages.sendCounts(output, counts);
    if (!more) {
      emitWatermark(planner.watermark());
    }
    return more;
  }

  /**
   * Has work to do only after a source that does not wait for the planner, or a stop that drains.
   */
  @Override
  public void finish() {
    emit(true);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    planner.save();
    // Raw state can be read without a state back end, as SavedFeeds does.
    OperatorStateCheckpointOutputStream raw = context.getRawOperatorStateOutput();
    raw.startNewPartition();
    saved.write(raw, planner.isWithinPane());
    freshness.checkpointStarted(context.getCheckpointId());
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    freshness.checkpointCompleted(
        checkpoint, getProcessingTimeService().getCurrentProcessingTime());
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(kernels);
    super.close();
  }
}
