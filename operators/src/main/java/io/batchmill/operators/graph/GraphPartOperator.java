package io.batchmill.operators.graph;

import io.batchmill.graph.GraphFeed;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.sampling.GraphProgress;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SharedSnapshots;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/** Holds one subtask's part of a graph, for the {@link ShardServerOperator}s of the same slot. */
final class GraphPartOperator extends GraphStoreOperator<PartialSubgraph> {
  private static final long serialVersionUID = 1L;

  private transient LocalGraph local;

  GraphPartOperator(GraphFeed feed, KeyGroups shards) {
    super(feed, shards);
  }

  @Override
  public void open() {
    local = LocalGraph.open(this, feed.settings().name(), false);
    super.open();
  }

  @Override
  SharedSnapshots snapshots() {
    return local.snapshots;
  }

  @Override
  void onProgress(GraphProgress progress) {
    output.collect(SamplingMessages.PROGRESS, new StreamRecord<>(progress));
  }

  @Override
  void onBatch(PlannedBatch planned) {
    output.collect(new StreamRecord<>(PartialSubgraph.of(planned)));
  }

  /** The watermark goes first, so that the tick's new nodes can be listed as they arrive. */
  @Override
  void onBatchWatermark(long tick) {
    output.emitWatermark(new Watermark(tick));
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(super::close, local);
  }
}
