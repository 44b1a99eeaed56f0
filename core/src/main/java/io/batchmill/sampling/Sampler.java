package io.batchmill.sampling;

import io.batchmill.batch.Batch;
import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.Kernels;
import io.batchmill.planner.PlannedBatch;
import java.util.List;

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
    PartialSubgraph subgraph = PartialSubgraph.of(targets);
    for (SamplingStep step : steps) {
      subgraph =
          step.applyResponse(
              subgraph, step.respond(step.request(subgraph), graph, kernels), counts);
    }
    return encoder.encode(subgraph);
  }
}
