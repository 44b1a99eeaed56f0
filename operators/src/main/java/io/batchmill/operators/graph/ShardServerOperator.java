package io.batchmill.operators.graph;

import io.batchmill.adjacency.NodeList;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.feed.FeedSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.operators.feed.KernelMetrics;
import io.batchmill.operators.graph.SamplingMessages.RoutedRequest;
import io.batchmill.operators.graph.SamplingMessages.RoutedResponse;
import io.batchmill.sampling.GraphProgress;
import io.batchmill.sampling.SamplingStep;
import io.batchmill.sampling.ShardServer;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * Runs the {@link ShardServer} of one sampling step on the snapshots of this subtask's {@link
 * GraphStoreOperator}. The first step also has the writers' progress as an input.
 */
final class ShardServerOperator extends AbstractStreamOperator<RoutedResponse>
    implements OneInputStreamOperator<RoutedRequest, RoutedResponse>,
        TwoInputStreamOperator<GraphProgress, RoutedRequest, RoutedResponse> {
  private static final long serialVersionUID = 1L;

  private final SamplingStep step;
  private final FeedSettings settings;
  private final boolean isFirst;
  private final boolean isLast;
  private transient LocalGraph local;
  private transient NodeList nodes;
  private transient Kernels kernels;
  private transient ShardServer<Integer> server;
  private transient LingerTimer linger;
  private long emittedWatermark = Long.MIN_VALUE;

  ShardServerOperator(SamplingStep step, FeedSettings settings, boolean isFirst, boolean isLast) {
    this.step = step;
    this.settings = settings;
    this.isFirst = isFirst;
    this.isLast = isLast;
  }

  @Override
  public void open() {
    local = LocalGraph.open(this, settings.name(), isLast);
    nodes = new NodeList(new SegmentFiles(LocalGraph.folder(this)));
    kernels = new KernelMetrics(FeedMetrics.of(this, settings)).open(settings.kernels());
    int writers = isFirst ? getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks() : 0;
    server = new ShardServer<>(step, kernels, local.snapshots, nodes, writers);
    linger = new LingerTimer(getProcessingTimeService(), this::advance);
  }

  @Override
  public void processElement1(StreamRecord<GraphProgress> progress) {
    server.onProgress(progress.getValue());
    advance();
  }

  @Override
  public void processElement2(StreamRecord<RoutedRequest> request) {
    processElement(request);
  }

  @Override
  public void processElement(StreamRecord<RoutedRequest> request) {
    server.addRequest(request.getValue().request(), request.getValue().replyTo());
    if (server.canWaitForMoreRequests()) {
      linger.start();
    } else {
      advance();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    advance();
  }

  @Override
  public void processWatermark1(Watermark ignored) {}

  @Override
  public void processWatermark2(Watermark mark) {
    processWatermark(mark);
  }

  @Override
  public void processWatermark(Watermark mark) {
    server.onRequestWatermark(mark.getTimestamp());
    advance();
  }

  private void advance() {
    FeedLimitGuard.run(
        this,
        () ->
            server.advance(
                (response, subtask) ->
                    output.collect(new StreamRecord<>(new RoutedResponse(subtask, response)))));
    if (server.outputWatermark() > emittedWatermark) {
      emittedWatermark = server.outputWatermark();
      output.emitWatermark(new Watermark(emittedWatermark));
    }
    if (isLast) {
      local.snapshots.releaseUpTo(emittedWatermark);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    server.checkAllAnswered();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(kernels);
    IOUtils.closeAll(nodes, local);
    super.close();
  }
}
