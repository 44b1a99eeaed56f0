package io.batchmill.operators.graph;

import io.batchmill.adjacency.NodeList;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.batch.Batch;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.Kernels;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.operators.feed.KernelMetrics;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.sampling.GraphProgress;
import io.batchmill.sampling.Sampler;
import io.batchmill.sampling.SamplingQueue;
import io.batchmill.sampling.SharedSnapshots;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.Preconditions;

/** Holds every shard of a graph, and so makes whole batches itself, in a {@link SamplingQueue}. */
final class WholeGraphOperator extends GraphStoreOperator<Batch> {
  private static final long serialVersionUID = 1L;

  private transient SharedSnapshots snapshots;
  private transient NodeList nodes;
  private transient Kernels kernels;
  private transient SamplingQueue queue;
  private transient LingerTimer linger;
  private long emittedWatermark = Long.MIN_VALUE;

  WholeGraphOperator(GraphFeed feed, KeyGroups shards) {
    super(feed, shards);
  }

  @Override
  public void open() {
    Preconditions.checkState(
        getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks() == 1,
        "a job of parallelism 1 cannot be rescaled in place; resume it from a savepoint");
    snapshots = new SharedSnapshots();
    nodes = new NodeList(new SegmentFiles(LocalGraph.folder(this)));
    kernels =
        new KernelMetrics(FeedMetrics.of(this, feed.settings())).open(feed.settings().kernels());
    queue =
        new SamplingQueue(
            new Sampler(feed, kernels),
            snapshots,
            nodes,
            batch -> output.collect(new StreamRecord<>(batch)),
            counts -> FeedMessages.sendCounts(output, counts));
    linger = new LingerTimer(getProcessingTimeService(), this::advance);
    super.open();
  }

  @Override
  SharedSnapshots snapshots() {
    return snapshots;
  }

  @Override
  void onProgress(GraphProgress progress) {
    queue.onProgress(progress);
    forwardWatermark();
  }

  @Override
  void onBatch(PlannedBatch planned) {
    queue.add(planned);
    if (queue.canWaitForMore()) {
      linger.start();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    advance();
  }

  private void advance() {
    FeedLimitGuard.run(this, queue::advance);
  }

  @Override
  void onBatchWatermark(long tick) {
    queue.onBatchWatermark(tick);
    forwardWatermark();
  }

  private void forwardWatermark() {
    if (queue.outputWatermark() > emittedWatermark) {
      emittedWatermark = queue.outputWatermark();
      output.emitWatermark(new Watermark(emittedWatermark));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    queue.checkEmpty();
    super.snapshotState(context);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(kernels);
    if (snapshots != null) {
      snapshots.releaseUpTo(Long.MAX_VALUE);
    }
    IOUtils.closeAll(nodes, super::close);
  }
}
