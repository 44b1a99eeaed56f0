package io.batchmill.sampling;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.Kernels;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * One exchange between a batch in the making and a sharded copy of the graph: drawing negatives,
 * looking up their ids, or one hop.
 */
public interface SamplingStep extends Serializable {
  /** Unique within a feed, and part of the name of its state. */
  String name();

  /** What the stage does, for the Flink UI. */
  String description();

  AdjacencySettings adjacencySettings();

  /** What a block of the feed's edges changes in this round's copy. */
  EdgeUpdates updates(Table edges);

  /** The last tick whose updates the batches of a tick see. */
  default long lastVisibleTick(long tick) {
    return tick;
  }

  SamplingRequest request(PartialSubgraph subgraph);

  /** Runs where the nodes of the query's rows are. */
  SamplingResponse respond(SamplingRequest request, Neighbourhoods neighbourhoods, Kernels kernels);

  /** What a row costs the draw kernel at most; 0 if the round does not use it, or cannot tell. */
  default int mostDrawsPerRow() {
    return 0;
  }

  PartialSubgraph applyResponse(PartialSubgraph subgraph, SamplingResponse response, Counts counts);

  /** The rounds of a feed, in order. */
  static List<SamplingStep> of(GraphFeed feed) {
    List<SamplingStep> rounds = new ArrayList<>();
    if (feed.graph().negatives() > 0) {
      rounds.add(new NegativeSamplingStep(feed));
      if (feed.graph().nodeIds() == GraphSettings.NodeIds.AS_IS) {
        rounds.add(new NegativeIdLookupStep(feed));
      }
    }
    for (int hop = 0; hop < feed.graph().fanouts().hops(); hop++) {
      rounds.add(new NeighbourSamplingStep(feed, hop));
    }
    return rounds;
  }
}
