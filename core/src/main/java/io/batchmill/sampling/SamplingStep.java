package io.batchmill.sampling;

import io.batchmill.counts.Counts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.graph.GraphFeed;
import io.batchmill.kernel.Kernels;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * One step in building a graph batch: drawing negatives, sampling one hop, or reading the nodes'
 * features. A batch makes a {@link #request}, the shards {@link #respond}, and {@link
 * #applyResponse} adds the result to the batch.
 */
public interface SamplingStep extends Serializable {
  GraphFeed feed();

  /**
   * Returns a name that is unique within a feed. It must never change, because it is part of
   * operator uids and is hashed into the random keys.
   */
  String name();

  /** Says what the step does, for the Flink UI. */
  String description();

  SamplingRequest request(PartialSubgraph subgraph);

  /** Samples for the rows of a request. It runs on the subtask that owns their nodes. */
  SamplingResponse respond(SamplingRequest request, GraphView graph, Kernels kernels);

  /** Returns a bound on the bytes that the response to a request adds to its batch. */
  long maxBytes(SamplingRequest request, GraphView graph, DictionarySlice dictionary);

  PartialSubgraph applyResponse(PartialSubgraph subgraph, SamplingResponse response, Counts counts);

  /** Returns the steps of a feed, in order. */
  static List<SamplingStep> of(GraphFeed feed) {
    List<SamplingStep> steps = new ArrayList<>();
    if (feed.graph().negatives() > 0) {
      steps.add(new NegativeSamplingStep(feed));
    }
    for (int hop = 0; hop < feed.graph().fanouts().hops(); hop++) {
      steps.add(new NeighbourSamplingStep(feed, hop));
    }
    if (feed.graph().features().onNodes()) {
      steps.add(new NodeFeatureStep(feed));
    }
    return steps;
  }
}
