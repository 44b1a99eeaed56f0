package io.batchmill.operators.graph;

import io.batchmill.adjacency.GraphShard;
import io.batchmill.feed.FeedSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.operators.feed.KernelMetrics;
import io.batchmill.operators.graph.SamplingMessages.RoutedRequest;
import io.batchmill.operators.graph.SamplingMessages.RoutedResponse;
import io.batchmill.operators.graph.SamplingMessages.ShardUpdates;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.sampling.SamplingStep;
import io.batchmill.sampling.ShardServer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/** Runs the {@link ShardServer} of one sampling step on the shards that this subtask owns. */
final class ShardServerOperator extends AbstractStreamOperator<RoutedResponse>
    implements TwoInputStreamOperator<ShardUpdates, RoutedRequest, RoutedResponse> {
  private static final long serialVersionUID = 1L;

  /** How long a request waits for others to share its kernel launch on a device. */
  private static final long LINGER_MILLIS = 5;

  private final SamplingStep step;
  private final KeyGroups shards;
  private final FeedSettings settings;
  private transient Kernels kernels;
  private transient ShardServer<Integer> server;
  private transient boolean lingering;
  private long emittedWatermark = Long.MIN_VALUE;

  /**
   * The size at the last checkpoint. Metric reporters run on other threads, so they must not read
   * the shards.
   */
  private transient volatile GraphShard.Size size;

  ShardServerOperator(SamplingStep step, KeyGroups shards, FeedSettings settings) {
    this.step = step;
    this.shards = shards;
    this.settings = settings;
  }

  @Override
  public void open() {
    MetricGroup metrics = FeedMetrics.of(this, settings);
    kernels = new KernelMetrics(metrics).open(settings.kernels());
    server = new ShardServer<>(step, kernels, shards.count(), shards.stores(this));
    size = server.size();
    MetricGroup graph = metrics.addGroup("stage", step.name());
    graph.gauge("edges", () -> size.edges());
    graph.gauge("nodes", () -> size.nodes());
    graph.gauge("segments", () -> size.segments());
    graph.gauge("state_bytes", () -> size.storedBytes());
  }

  @Override
  public void processElement1(StreamRecord<ShardUpdates> record) {
    ShardUpdates update = record.getValue();
    server.addUpdates(update.shard(), update.tick(), update.updates());
  }

  @Override
  public void processElement2(StreamRecord<RoutedRequest> request) {
    server.addRequest(request.getValue().request(), request.getValue().replyTo());
    if (!server.canWaitForMoreRequests()) {
      advance();
    } else if (!lingering) {
      lingering = true;
      var unused =
          getProcessingTimeService()
              .registerTimer(
                  getProcessingTimeService().getCurrentProcessingTime() + LINGER_MILLIS,
                  time -> {
                    lingering = false;
                    advance();
                  });
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    advance();
  }

  @Override
  public void processWatermark1(Watermark mark) {
    server.onUpdateWatermark(mark.getTimestamp());
    advance();
  }

  @Override
  public void processWatermark2(Watermark mark) {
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
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    server.save();
    size = server.size();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(kernels);
    super.close();
  }
}
