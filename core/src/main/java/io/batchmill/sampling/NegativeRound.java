package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.Rules;
import io.batchmill.adjacency.Updates;
import io.batchmill.feed.Tally;
import io.batchmill.graph.Edges;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.Schema;
import io.batchmill.kernel.Kernels;
import io.batchmill.wire.Column;
import io.batchmill.wire.Ragged;
import io.batchmill.wire.Table;
import java.util.EnumSet;
import java.util.Set;

/** Draws true negatives, as node numbers, where the source's out-edges are. */
record NegativeRound(GraphFeed feed) implements Round {
  @Override
  public String name() {
    return "negatives";
  }

  @Override
  public String description() {
    return "Holds a copy of the graph's out-edges, and draws nodes that a source does not link to";
  }

  @Override
  public Rules rules() {
    GraphSettings graph = feed.graph();
    Set<EdgeField> kept = EnumSet.of(EdgeField.NEIGHBOUR, EdgeField.RELATION, EdgeField.ID);
    if (graph.retention() != Rules.FOREVER) {
      kept.add(EdgeField.TIME);
    }
    return new Rules(feed.settings().windows(), graph.duplicates(), graph.retention(), false, kept);
  }

  /** The out-edges of all splits, as ordinals, in a lane for each relation. */
  @Override
  public Updates updates(Table edges) {
    Schema schema = feed.graph().schema();
    Column relations = edges.column(Edges.RELATION);
    Column src = edges.column(Edges.SRC);
    Column dst = edges.column(Edges.DST);
    boolean undirected = feed.graph().undirected();
    return EdgeViews.bothWays(
        EdgeViews.view(edges, Edges.SRC, Edges.DST_ORDINAL, relations, relations),
        () ->
            EdgeViews.view(
                edges, Edges.DST, Edges.SRC_ORDINAL, relations.map(schema::mirror), relations),
        row ->
            undirected
                && schema.staysInType(relations.getInt(row))
                && src.get(row) != dst.get(row));
  }

  @Override
  public Query ask(Draft draft) {
    Table targets = draft.targets();
    int relation = Draft.relation(draft.ticket());
    int dstType = feed.graph().schema().dstType(relation);
    int nodes = draft.ticket().rows().excerpt().size(feed.graph().nodeSpace(dstType));
    Column indexes = Column.counting(0, targets.size());
    Column selves =
        feed.graph().schema().staysInType(relation)
            ? targets.column(Edges.SRC_ORDINAL)
            : Column.constant(targets.size(), -1);
    return Query.of(
        draft.ticket(),
        name(),
        targets.column(Edges.LATER_NODES).map(later -> nodes - later),
        indexes,
        targets.column(Edges.SRC),
        targets.column(Edges.RELATION),
        indexes,
        selves,
        Ragged.empty(targets.size()));
  }

  @Override
  public Answer answer(Query query, Neighbourhoods links, Kernels kernels) {
    Ragged drawn = new NegativeDraw(query, links, feed.graph().negatives()).draw();
    return query.answer(drawn.starts(), drawn.items());
  }

  @Override
  public Draft absorb(Draft draft, Answer answer, Tally tally) {
    tally.add(
        "missing_negatives",
        (long) draft.targets().size() * feed.graph().negatives() - answer.edges().size());
    return draft.withNegatives(Column.of(answer.edgeOrigins()), answer.neighbours());
  }
}
