package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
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
public record PartialSubgraph(
    PlannedBatch planned, Column negativeOf, Column negatives, List<SubgraphLayer> layers)
    implements WireWritable {
  public static PartialSubgraph of(PlannedBatch planned) {
    return new PartialSubgraph(planned, Column.constant(0, 0), Column.constant(0, 0), List.of());
  }

  static int relation(PlannedBatch planned) {
    return planned.rows().table().column(EdgeColumns.RELATION).getInt(0);
  }

  /** The number of relations so far. */
  static int relations(PlannedBatch planned) {
    return planned.rows().dictionary().size(GraphFeed.RELATION_SPACE);
  }

  Table targets() {
    return planned.rows().table();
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
        ? targets().column(EdgeColumns.DST).get(pair)
        : negatives.get(pair - targets().size());
  }

  PartialSubgraph withNegatives(Column targetOfEach, Column dst) {
    return new PartialSubgraph(planned, targetOfEach, dst, layers);
  }

  PartialSubgraph with(SubgraphLayer layer) {
    return new PartialSubgraph(
        planned, negativeOf, negatives, Stream.concat(layers.stream(), Stream.of(layer)).toList());
  }

  /** The draft with its first layer: the sources of all pairs, then their destinations. */
  PartialSubgraph withSeedNodes(GraphSettings graph) {
    if (!layers.isEmpty()) {
      return this;
    }
    int srcType = graph.schema().srcType(relation(planned));
    int dstType = graph.schema().dstType(relation(planned));
    Column sources = targets().column(EdgeColumns.SRC);

    HashNodeNumbering nodes = new HashNodeNumbering(layers, 2 * pairs());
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
    out.put(planned).put(negativeOf).put(negatives).putAll(layers);
  }

  public static PartialSubgraph read(WireReader in) {
    return new PartialSubgraph(
        PlannedBatch.read(in), Column.read(in), Column.read(in), in.getAll(SubgraphLayer::read));
  }
}
