package io.batchmill.operators.feed;

import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.feed.Feed;
import io.batchmill.ingest.WindowBuffer;
import io.batchmill.operators.state.KeyGroups;
import java.io.IOException;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a subtask's part of a feed's {@link WindowBuffer}. */
final class WindowBufferOperator extends TimerDrivenOperator<RowBlock>
    implements TwoInputStreamOperator<RowBlock, BlockIds, RowBlock> {
  private static final long serialVersionUID = 1L;

  private final Feed feed;
  private transient WindowBuffer windowBuffer;
  private long watermark = Long.MIN_VALUE;

  WindowBufferOperator(Feed feed) {
    this.feed = feed;
  }

  @Override
  public void open() {
    windowBuffer = new WindowBuffer(feed, new KeyGroups(WindowBuffer.KEY_GROUPS).stores(this));
  }

  @Override
  public void processElement1(StreamRecord<RowBlock> block) {
    windowBuffer.add(block.getValue());
  }

  @Override
  public void processElement2(StreamRecord<BlockIds> ids) {
    windowBuffer.add(ids.getValue());
  }

  @Override
  public void processWatermark(Watermark mark) throws IOException {
    watermark = mark.getTimestamp();
    emitWhatIsDue();
  }

  @Override
  boolean emitSlice() {
    return !outputHasRoom() || releaseSlice();
  }

  /** Returns whether more is due. */
  private boolean releaseSlice() {
    Counts counts = new Counts();
    FeedLimitGuard.run(
        this,
        () ->
            windowBuffer.releaseSlice(
                watermark, counts, rows -> output.collect(new StreamRecord<>(rows))));
    FeedMessages.sendCounts(output, counts);
    long progress = windowBuffer.outputWatermark(watermark);
    emitWatermark(progress);
    return progress < watermark;
  }

  /**
   * Releases the remaining blocks. There are some only if the source did not wait for the planner.
   */
  @Override
  public void finish() {
    while (releaseSlice()) {}
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    windowBuffer.save();
  }
}
