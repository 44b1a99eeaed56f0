package io.batchmill.operators.graph;

import io.batchmill.adjacency.GraphShard;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingStep;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Sends a draft's query to the subtasks that hold its nodes, and the draft itself straight on. */
final class ScatterRequests
    extends ProcessFunction<PartialSubgraph, SamplingMessages.PendingSubgraph> {
  private static final long serialVersionUID = 1L;

  private final SamplingStep step;
  private final KeyGroups shards;

  ScatterRequests(SamplingStep step, KeyGroups shards) {
    this.step = step;
    this.shards = shards;
  }

  @Override
  public void processElement(
      PartialSubgraph subgraph, Context context, Collector<SamplingMessages.PendingSubgraph> out) {
    // The stage that holds the graph has the same parallelism as this one.
    TaskInfo task = getRuntimeContext().getTaskInfo();
    int subtasks = task.getNumberOfParallelSubtasks();
    SamplingRequest request = step.request(subgraph);
    Map<Integer, SamplingRequest> parts =
        subtasks == 1 && request.size() > 0
            ? Map.of(0, request)
            : request.split(node -> shards.owner(GraphShard.of(node, shards.count()), subtasks));
    parts.forEach(
        (owner, part) ->
            context.output(
                SamplingMessages.REQUESTS,
                new SamplingMessages.RoutedRequest(
                    shards.keyOfSubtask(owner, subtasks), task.getIndexOfThisSubtask(), part)));
    out.collect(new SamplingMessages.PendingSubgraph(parts.size(), subgraph));
  }
}
