package io.batchmill.sampling;

import io.batchmill.batch.Batch;
import io.batchmill.batch.WritableTensor;
import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.input.FeedLimit;
import io.batchmill.kernel.Kernels;
import io.batchmill.planner.PlannedBatch;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Makes a batch from its targets and a view of the whole graph, on one thread and without Flink. A
 * job runs the same {@link SamplingStep}s on many subtasks, and gets the same bytes.
 */
public final class Sampler {
  private final List<SamplingStep> steps;
  private final GraphEncoder encoder;
  private final Kernels kernels;

  public Sampler(GraphFeed feed, Kernels kernels) {
    this.steps = SamplingStep.of(feed);
    this.encoder = new GraphEncoder(feed);
    this.kernels = kernels;
  }

  public Batch sample(PlannedBatch targets, GraphView graph, Counts counts) {
    return encoder.encode(subgraph(targets, graph, counts, false));
  }

  /**
   * Samples for a request, and stops before it could exceed {@link FeedLimit#ANSWER_BYTES}.
   *
   * @param adjust may change the tensors before they are written
   */
  public Batch answer(
      PlannedBatch targets, GraphView graph, Consumer<Map<String, WritableTensor>> adjust) {
    return encoder.encode(subgraph(targets, graph, new Counts(), true), adjust);
  }

  private PartialSubgraph subgraph(
      PlannedBatch targets, GraphView graph, Counts counts, boolean isLimited) {
    PartialSubgraph subgraph = PartialSubgraph.of(targets);
    long bytes = 0;
    for (SamplingStep step : steps) {
      SamplingRequest request = step.request(subgraph);
      if (isLimited) {
        bytes += step.maxBytes(request, graph, targets.rows().dictionary());
        FeedLimit.ANSWER_BYTES.check(bytes);
      }
      subgraph = step.applyResponse(subgraph, step.respond(request, graph, kernels), counts);
    }
    return subgraph;
  }
}
