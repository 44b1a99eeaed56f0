package io.batchmill.operators.graph;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.graph.GraphFeed;
import io.batchmill.operators.feed.FeedInput;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.feed.FeedTopology;
import io.batchmill.operators.graph.SamplingMessages.PendingSubgraph;
import io.batchmill.operators.graph.SamplingMessages.RoutedRequest;
import io.batchmill.operators.graph.SamplingMessages.RoutedResponse;
import io.batchmill.operators.graph.SamplingMessages.ShardUpdates;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.sampling.GraphEncoder;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingStep;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.Collector;

/**
 * Wires the operators of a graph feed. Each planned batch passes through every {@link
 * SamplingStep}, as a scatter, a shard server and a gather, and is then encoded.
 *
 * <p>The operator names here become uids, so they must not change.
 */
public final class GraphTopology {
  private final GraphFeed feed;
  private final FeedTopology topology;
  private final KeyGroups shards;
  private final int parallelism;

  private GraphTopology(GraphFeed feed, FeedTopology topology) {
    this.feed = feed;
    this.topology = topology;
    this.shards = new KeyGroups(feed.graph().shards());
    this.parallelism = Math.min(topology.parallelism(), shards.count());
  }

  public static FeedStreams attach(GraphFeed feed, FeedInput input) {
    return new GraphTopology(feed, new FeedTopology(feed, input)).build();
  }

  private FeedStreams build() {
    DataStream<PartialSubgraph> subgraphs =
        onShardSubtasks(
            "draft",
            "Starts a batch from its targets",
            topology.plan(targets(feed)).map(PartialSubgraph::of, SamplingMessages.SUBGRAPH));
    Map<Class<?>, DataStream<ShardUpdates>> updates = new HashMap<>();
    for (SamplingStep step : SamplingStep.of(feed)) {
      // All hops need the same updates, so steps of one class share a stream.
      subgraphs =
          addStep(
              step,
              subgraphs,
              updates.computeIfAbsent(step.getClass(), kind -> routeUpdates(step, shards.count())));
    }
    return topology.finish(
        topology.withCounts(
            onShardSubtasks(
                "encode",
                "Lays each batch out as a safetensors document",
                subgraphs.process(new EncodeSubgraph(new GraphEncoder(feed)), FeedStreams.BATCH))));
  }

  private DataStream<RowBlock> targets(GraphFeed graph) {
    return onWindowSubtasks(
        "targets",
        "Picks the adds that are to be trained on",
        topology
            .rows()
            .flatMap(
                (RowBlock rows, Collector<RowBlock> out) -> {
                  Table targets = graph.targets(rows.table());
                  if (targets.size() > 0) {
                    out.collect(rows.with(targets));
                  }
                },
                FeedMessages.ROWS));
  }

  private DataStream<ShardUpdates> routeUpdates(SamplingStep step, int shardCount) {
    return onWindowSubtasks(
        "route-to-" + step.name(),
        "Sends each update to the shard of its node",
        topology
            .rows()
            .flatMap(
                (RowBlock rows, Collector<ShardUpdates> out) -> {
                  step.updates(rows.table())
                      .byShard(shardCount)
                      .forEach(
                          (shard, part) -> out.collect(new ShardUpdates(shard, rows.tick(), part)));
                },
                SamplingMessages.SHARD_UPDATES));
  }

  private DataStream<PartialSubgraph> addStep(
      SamplingStep step, DataStream<PartialSubgraph> subgraphs, DataStream<ShardUpdates> updates) {
    KeyGroups keys = shards;
    SingleOutputStreamOperator<PendingSubgraph> pending =
        onShardSubtasks(
            "ask-" + step.name(),
            "Sends a batch's nodes to the subtasks that hold them",
            subgraphs.process(new ScatterRequests(step, keys), SamplingMessages.PENDING_SUBGRAPH));
    DataStream<RoutedResponse> responses =
        onShardSubtasks(
            step.name(),
            step.description(),
            updates
                .connect(pending.getSideOutput(SamplingMessages.REQUESTS))
                .keyBy(update -> keys.key(update.shard()), RoutedRequest::key, Types.INT)
                .transform(
                    step.name(),
                    SamplingMessages.RESPONSE,
                    new ShardServerOperator(step, keys, feed.settings())));
    return topology.withCounts(
        onShardSubtasks(
            "gather-" + step.name(),
            "Adds the shards' replies to the batch",
            pending
                .forward()
                .connect(
                    responses.partitionCustom(
                        (Integer subtask, int subtasks) -> subtask, RoutedResponse::subtask))
                .transform("gather", SamplingMessages.SUBGRAPH, new GatherResponses(step))));
  }

  /**
   * Names an operator and gives it the parallelism of the shard servers, by which requests and
   * responses are addressed.
   */
  private <T> SingleOutputStreamOperator<T> onShardSubtasks(
      String name, String description, SingleOutputStreamOperator<T> operator) {
    return topology
        .named(name, description, operator)
        .setParallelism(parallelism)
        .setMaxParallelism(shards.count());
  }

  /** Names an operator and gives it the parallelism of the window buffer that feeds it. */
  private <T> SingleOutputStreamOperator<T> onWindowSubtasks(
      String name, String description, SingleOutputStreamOperator<T> operator) {
    return topology
        .named(name, description, operator)
        .setParallelism(topology.rows().getParallelism());
  }
}
