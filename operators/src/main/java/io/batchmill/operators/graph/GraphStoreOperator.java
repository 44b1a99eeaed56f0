package io.batchmill.operators.graph;

import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.graph.GraphFeed;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.sampling.FeatureMirror;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.sampling.GraphProgress;
import io.batchmill.sampling.GraphWriter;
import io.batchmill.sampling.SharedSnapshots;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * Owns the state of the shards of one subtask, and runs their {@link GraphWriter}. Batches pass
 * through it, so that the planner is held back while a large tick is applied.
 */
abstract class GraphStoreOperator<T> extends AbstractStreamOperator<T>
    implements TwoInputStreamOperator<ShardUpdates, PlannedBatch, T> {
  private static final long serialVersionUID = 1L;

  final GraphFeed feed;
  private final KeyGroups shards;
  private transient GraphStore store;
  private transient GraphWriter writer;
  private transient GraphMetrics graphMetrics;

  GraphStoreOperator(GraphFeed feed, KeyGroups shards) {
    this.feed = feed;
    this.shards = shards;
  }

  /** Takes a batch, whose tick the writer may not have published yet. */
  abstract void onBatch(PlannedBatch planned);

  /** Is told, ahead of the writer, that all batches up to a tick have come. */
  abstract void onBatchWatermark(long tick);

  /** Returns where the writer is to publish. */
  abstract SharedSnapshots snapshots();

  abstract void onProgress(GraphProgress progress);

  @Override
  public void open() {
    store =
        new GraphStore(
            new GraphLayout(feed).settings(),
            shards.count(),
            shards.stores(this),
            new SegmentFiles(LocalGraph.folder(this)));
    if (feed.graph().features().areMirrored()) {
      store.reportFeaturesTo(
          new FeatureMirror(feed, change -> FeedMessages.sendNote(this, output, change)));
    }
    int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    writer = new GraphWriter(store, snapshots(), subtask, this::onProgress);
    graphMetrics = new GraphMetrics(FeedMetrics.of(this, feed.settings()), feed.graph(), store);
  }

  @Override
  public void processElement1(StreamRecord<ShardUpdates> updates) {
    store.add(updates.getValue());
  }

  @Override
  public void processElement2(StreamRecord<PlannedBatch> planned) {
    FeedLimitGuard.run(
        this,
        () -> {
          writer.compactForReads();
          onBatch(planned.getValue());
        });
  }

  @Override
  public void processWatermark1(Watermark mark) {
    FeedLimitGuard.run(this, () -> writer.onUpdateWatermark(mark.getTimestamp()));
  }

  @Override
  public void processWatermark2(Watermark mark) {
    FeedLimitGuard.run(
        this,
        () -> {
          onBatchWatermark(mark.getTimestamp());
          writer.onBatchWatermark(mark.getTimestamp());
        });
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    store.save();
    graphMetrics.update();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(store);
    super.close();
  }
}
