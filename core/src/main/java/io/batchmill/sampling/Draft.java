package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.graph.Edges;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.plan.Ticket;
import io.batchmill.wire.Column;
import io.batchmill.wire.Table;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.util.List;
import java.util.stream.Stream;

/**
 * A graph batch between two rounds.
 *
 * @param negativeOf for each negative, the index of its target
 * @param negatives the {@code dst} of each negative
 * @param layers the labelled pairs, then each hop so far; none until the negatives are known
 */
public record Draft(Ticket ticket, Column negativeOf, Column negatives, List<Layer> layers)
    implements Wire {
  public static Draft of(Ticket ticket) {
    return new Draft(ticket, Column.constant(0, 0), Column.constant(0, 0), List.of());
  }

  static int relation(Ticket ticket) {
    return ticket.rows().table().column(Edges.RELATION).getInt(0);
  }

  /** The number of relations so far. */
  static int relations(Ticket ticket) {
    return ticket.rows().excerpt().size(GraphFeed.RELATION_SPACE);
  }

  Table targets() {
    return ticket.rows().table();
  }

  int pairs() {
    return targets().size() + negatives.size();
  }

  /** The target that a labelled pair is, or is a negative of. */
  int targetOf(int pair) {
    return pair < targets().size() ? pair : negativeOf.getInt(pair - targets().size());
  }

  long destination(int pair) {
    return pair < targets().size()
        ? targets().column(Edges.DST).get(pair)
        : negatives.get(pair - targets().size());
  }

  Draft withNegatives(Column targetOfEach, Column dst) {
    return new Draft(ticket, targetOfEach, dst, layers);
  }

  Draft with(Layer layer) {
    return new Draft(
        ticket, negativeOf, negatives, Stream.concat(layers.stream(), Stream.of(layer)).toList());
  }

  /** The draft with its first layer: the sources of all pairs, then their destinations. */
  Draft seeded(GraphSettings graph) {
    if (!layers.isEmpty()) {
      return this;
    }
    int srcType = graph.schema().srcType(relation(ticket));
    int dstType = graph.schema().dstType(relation(ticket));
    Column sources = targets().column(Edges.SRC);

    NodeNumbering nodes = new NodeNumbering(layers, 2 * pairs());
    int[] from = new int[pairs()];
    int[] to = new int[pairs()];
    for (int pair = 0; pair < from.length; pair++) {
      from[pair] =
          nodes.position(sources.get(targetOf(pair)), srcType, graph.isTemporal() ? pair : 0);
    }
    for (int pair = 0; pair < to.length; pair++) {
      to[pair] = nodes.position(destination(pair), dstType, graph.isTemporal() ? pair : 0);
    }
    return with(nodes.layer(from, to, EdgeField.table(field -> Column.constant(0, 0))));
  }

  @Override
  public void write(WireWriter out) {
    out.put(ticket).put(negativeOf).put(negatives).putAll(layers);
  }

  public static Draft read(WireReader in) {
    return new Draft(Ticket.read(in), Column.read(in), Column.read(in), in.getAll(Layer::read));
  }
}
