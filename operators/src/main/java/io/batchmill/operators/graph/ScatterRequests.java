package io.batchmill.operators.graph;

import io.batchmill.adjacency.GraphStore;
import io.batchmill.operators.graph.SamplingMessages.PendingSubgraph;
import io.batchmill.operators.graph.SamplingMessages.RoutedRequest;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingStep;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Splits a batch's request among the subtasks that own its nodes, and forwards the subgraph itself
 * to {@link GatherResponses}.
 */
final class ScatterRequests extends ProcessFunction<PartialSubgraph, PendingSubgraph> {
  private static final long serialVersionUID = 1L;

  private final SamplingStep step;
  private final KeyGroups shards;
  private final boolean isFirst;

  ScatterRequests(SamplingStep step, KeyGroups shards, boolean isFirst) {
    this.isFirst = isFirst;
    this.step = step;
    this.shards = shards;
  }

  @Override
  public void processElement(
      PartialSubgraph subgraph, Context context, Collector<PendingSubgraph> out) {
    // The shard servers have the same parallelism as this operator.
    TaskInfo task = getRuntimeContext().getTaskInfo();
    int subtasks = task.getNumberOfParallelSubtasks();
    SamplingRequest request = step.request(subgraph);
    // The first step is asked even for nothing, as it is what waits for the graph of the tick.
    Map<Integer, SamplingRequest> parts =
        (request.size() == 0 ? isFirst : subtasks == 1)
            ? Map.of(task.getIndexOfThisSubtask(), request)
            : request.split(
                node -> shards.owner(GraphStore.shardOf(node, shards.count()), subtasks));
    parts.forEach(
        (owner, part) ->
            context.output(
                SamplingMessages.REQUESTS,
                new RoutedRequest(owner, task.getIndexOfThisSubtask(), part)));
    out.collect(new PendingSubgraph(parts.size(), subgraph));
  }
}
