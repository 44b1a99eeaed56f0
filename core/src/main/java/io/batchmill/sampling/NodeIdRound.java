package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.Rules;
import io.batchmill.adjacency.Updates;
import io.batchmill.feed.Tally;
import io.batchmill.graph.Edges;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.Schema;
import io.batchmill.kernel.Kernels;
import io.batchmill.wire.Column;
import io.batchmill.wire.Ragged;
import io.batchmill.wire.Table;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * Turns the ordinals of negatives into node ids. Its graph has one edge from each ordinal to its
 * id.
 */
record NodeIdRound(GraphFeed feed) implements Round {
  @Override
  public String name() {
    return "negative-ids";
  }

  @Override
  public String description() {
    return "Holds the id of each node number, and names the negatives";
  }

  @Override
  public Rules rules() {
    return new Rules(
        feed.settings().windows(),
        Rules.Duplicates.KEEP,
        Rules.FOREVER,
        false,
        Set.of(EdgeField.NEIGHBOUR));
  }

  @Override
  public Updates updates(Table edges) {
    Schema schema = feed.graph().schema();
    return EdgeViews.both(
        introduced(edges, Edges.NEW_SRC, Edges.SRC_ORDINAL, Edges.SRC, schema::srcType),
        introduced(edges, Edges.NEW_DST, Edges.DST_ORDINAL, Edges.DST, schema::dstType));
  }

  private static Updates introduced(
      Table edges, int flag, int ordinal, int id, IntUnaryOperator typeOfRelation) {
    Table rows = edges.where(Edges.INTRODUCES, flags -> (flags & flag) != 0);
    return EdgeViews.view(
        rows,
        ordinal,
        id,
        Column.constant(rows.size(), 0),
        rows.column(Edges.RELATION).map(typeOfRelation));
  }

  @Override
  public Query ask(Draft draft) {
    int size = draft.negatives().size();
    Column zeros = Column.constant(size, 0);
    Column types =
        Column.constant(size, feed.graph().schema().dstType(Draft.relation(draft.ticket())));
    return Query.of(
        draft.ticket(),
        name(),
        zeros,
        zeros,
        draft.negatives(),
        types,
        zeros,
        zeros,
        Ragged.empty(size));
  }

  @Override
  public Answer answer(Query query, Neighbourhoods ordinals, Kernels kernels) {
    int[] starts = Ragged.starts(query.size(), row -> 1);

    for (int row = 0; row < query.size(); row++) {
      if (ordinals.degree(row) != 1) {
        throw new IllegalStateException(
            "node number " + query.nodes().get(row) + " has " + ordinals.degree(row) + " ids");
      }
    }
    Column ids =
        Column.of(ordinals.pickInAll(starts, new int[query.size()]).read(EdgeField.NEIGHBOUR));
    return query.answer(starts, ids);
  }

  @Override
  public Draft absorb(Draft draft, Answer answer, Tally tally) {
    return draft.withNegatives(draft.negativeOf(), answer.neighbours());
  }
}
