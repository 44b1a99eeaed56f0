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
import java.io.File;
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

/**
 * Runs a feed's {@link BatchPlanner}, and stores the feed's {@link SavedSettings} with its state.
 */
final class PlannerOperator extends TimerDrivenOperator<PlannedBatch>
    implements OneInputStreamOperator<RowBlock, PlannedBatch> {
  private static final long serialVersionUID = 1L;
  private static final int SLICE_BATCHES = 256;
  private static final long MAX_BACKLOG_ROWS = 1 << 21;

  private final Feed feed;
  private final @Nullable String sourceUid;
  private final SavedSettings savedSettings;
  private transient Kernels kernels;
  private transient BatchPlanner planner;
  private transient FreshnessGauge freshness;
  private transient PlannerReport lastReport;
  private volatile long backlog;
  private boolean inputEnded;

  PlannerOperator(Feed feed, @Nullable String sourceUid, SavedSettings savedSettings) {
    this.savedSettings = savedSettings;
    this.feed = feed;
    this.sourceUid = sourceUid;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws IOException {
    for (StatePartitionStreamProvider state : context.getRawOperatorStateInputs()) {
      try {
        savedSettings.checkAgainst(state.getStream());
      } catch (SettingException e) {
        throw new SuppressRestartsException(e);
      }
    }
  }

  @Override
  public void open() {
    MetricGroup metrics = FeedMetrics.of(this, feed.settings());
    KernelMetrics kernelMetrics = new KernelMetrics(metrics);
    kernels = kernelMetrics.open(feed.settings().kernels());
    kernelMetrics.logBackEnd(feed.settings().name(), kernels);
    File[] localFolders =
        getContainingTask().getEnvironment().getIOManager().getSpillingDirectories();
    planner =
        new BatchPlanner(feed, kernels, KeyGroups.singleStore(this), localFolders[0].toPath());
    lastReport = new PlannerReport(false, false);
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
    PlannerReport report = new PlannerReport(backlog > MAX_BACKLOG_ROWS, inputEnded && !more);
    if (sourceUid != null && !report.equals(lastReport)) {
      report.sendTo(sourceUid, getContainingTask());
      lastReport = report;
    }
    return more;
  }

  /** Returns whether more may be due. */
  private boolean emit(boolean ignoreBackpressure) {
    Counts counts = new Counts();
    boolean more = true;
    for (int count = 0;
        more && (ignoreBackpressure || (count < SLICE_BATCHES && outputHasRoom()));
        count++) {
      if (FeedLimitGuard.test(this, () -> planner.prepareSlice(counts))) {
        break;
      }
      PlannedBatch planned = planner.next(counts);
      more = planned != null;
      if (planned != null) {
        // Downstream operators move on to a tick only once the watermark has passed the earlier
        // ones.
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
   * Emits the remaining batches. There are some only if the source did not wait for the planner, or
   * the job is stopped with draining.
   */
  @Override
  public void finish() {
    while (emit(true)) {}
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    planner.save();
    // Raw state can be read without a state back end, as SavedFeeds does.
    OperatorStateCheckpointOutputStream raw = context.getRawOperatorStateOutput();
    raw.startNewPartition();
    savedSettings.write(raw, planner.isWithinPane());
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
    IOUtils.closeAllQuietly(planner, kernels);
    super.close();
  }
}
