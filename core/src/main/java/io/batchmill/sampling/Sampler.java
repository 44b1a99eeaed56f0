package io.batchmill.sampling;

import io.batchmill.batch.Batch;
import io.batchmill.batch.WritableTensor;
import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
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
  private final DeviceHops device;
  private final GraphSettings settings;

  public Sampler(GraphFeed feed, Kernels kernels) {
    this.steps = SamplingStep.of(feed);
    this.encoder = new GraphEncoder(feed);
    this.device = new DeviceHops(feed, kernels);
    this.settings = feed.graph();
  }

  /**
   * Returns how many batches are worth gathering for {@link #sample}, and the most that it takes.
   */
  public int batchesPerCall() {
    return device.batchesPerCall();
  }

  /** Makes batches of one tick, and passes them on in order. They share the calls of a device. */
  public void sample(
      List<PlannedBatch> targets, GraphView graph, Counts counts, Consumer<Batch> out) {
    List<PartialSubgraph> seeds =
        targets.stream()
            .map(
                each ->
                    runSteps(
                            stepsOf(NegativeSamplingStep.class),
                            PartialSubgraph.of(each),
                            graph,
                            device.cpu(),
                            counts)
                        .withSeedNodes(settings))
            .toList();
    for (int done = 0; done < seeds.size(); ) {
      DeviceHops.Sampled sampled =
          device.addHops(
              seeds.subList(done, seeds.size()), stepsOf(NeighbourSamplingStep.class), graph);
      sampled.counts().byName().forEach(counts::add);
      for (PartialSubgraph subgraph : sampled.subgraphs()) {
        out.accept(
            encoder.encode(
                runSteps(stepsOf(NodeFeatureStep.class), subgraph, graph, device.cpu(), counts)));
        done++;
      }
    }
  }

  private <T> List<T> stepsOf(Class<T> kind) {
    return steps.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  static PartialSubgraph runSteps(
      List<? extends SamplingStep> steps,
      PartialSubgraph input,
      GraphView graph,
      Kernels kernels,
      Counts counts) {
    PartialSubgraph subgraph = input;
    for (SamplingStep step : steps) {
      subgraph =
          step.applyResponse(
              subgraph, step.respond(step.request(subgraph), graph, kernels), counts);
    }
    return subgraph;
  }

  /**
   * Samples for a request, and stops before it could exceed {@link FeedLimit#ANSWER_BYTES}.
   *
   * @param adjust may change the tensors before they are written
   */
  public Batch answer(
      PlannedBatch targets, GraphView graph, Consumer<Map<String, WritableTensor>> adjust) {
    Counts counts = new Counts();
    PartialSubgraph subgraph = PartialSubgraph.of(targets);
    long bytes = 0;
    for (SamplingStep step : steps) {
      SamplingRequest request = step.request(subgraph);
      bytes += step.maxBytes(request, graph, targets.rows().dictionary());
      FeedLimit.ANSWER_BYTES.check(bytes);
      subgraph = step.applyResponse(subgraph, step.respond(request, graph, device.cpu()), counts);
    }
    return encoder.encode(subgraph, adjust);
  }
}
