package io.batchmill.sampling;

import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.Rules;
import io.batchmill.adjacency.Updates;
import io.batchmill.feed.Tally;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.wire.Table;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * One exchange between a batch in the making and a sharded copy of the graph: drawing negatives,
 * looking up their ids, or one hop.
 */
public interface Round extends Serializable {
  /** Unique within a feed, and part of the name of its state. */
  String name();

  /** What the stage does, for the Flink UI. */
  String description();

  Rules rules();

  /** What a block of the feed's edges changes in this round's copy. */
  Updates updates(Table edges);

  /** The last tick whose updates the batches of a tick see. */
  default long asOf(long tick) {
    return tick;
  }

  Query ask(Draft draft);

  /** Runs where the nodes of the query's rows are. */
  Answer answer(Query query, Neighbourhoods near, Kernels kernels);

  /** What a row costs the draw kernel at most; 0 if the round does not use it, or cannot tell. */
  default int mostDrawsPerRow() {
    return 0;
  }

  Draft absorb(Draft draft, Answer answer, Tally tally);

  /** The rounds of a feed, in order. */
  static List<Round> of(GraphFeed feed) {
    List<Round> rounds = new ArrayList<>();
    if (feed.graph().negatives() > 0) {
      rounds.add(new NegativeRound(feed));
      if (feed.graph().nodeIds() == GraphSettings.NodeIds.AS_IS) {
        rounds.add(new NodeIdRound(feed));
      }
    }
    for (int hop = 0; hop < feed.graph().fanouts().hops(); hop++) {
      rounds.add(new HopRound(feed, hop));
    }
    return rounds;
  }
}
