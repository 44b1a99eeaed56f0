package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.Table;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * The edges that one hop sampled, and the nodes that it added to the batch. In a batch's first
 * layer, the edges are the labelled pairs.
 *
 * @param nodes the id of each new node
 * @param types the type of each new node
 * @param subgraphs for each new node, 0 if all share one subgraph; else see {@link
 *     PartialSubgraph#pairOf}
 * @param from each edge's neighbour, as a position among the batch's nodes
 * @param to the position of the node that each edge was sampled for
 * @param edges one column for each {@link EdgeField}
 */
public record SubgraphLayer(
    long[] nodes,
    Column types,
    Column subgraphs,
    int[] from,
    int[] to,
    Table edges,
    FloatLists edgeFeatures)
    implements WireWritable {
  SubgraphLayer(long[] nodes, Column types, Column subgraphs, int[] from, int[] to, Table edges) {
    this(nodes, types, subgraphs, from, to, edges, FloatLists.NONE);
  }

  SubgraphLayer withEdgeFeatures(FloatLists features) {
    return new SubgraphLayer(nodes, types, subgraphs, from, to, edges, features);
  }

  @Override
  public void write(WireWriter out) {
    out.put(Column.of(nodes))
        .put(types)
        .put(subgraphs)
        .put(Column.of(from))
        .put(Column.of(to))
        .put(edges)
        .put(edgeFeatures);
  }

  static SubgraphLayer read(WireReader in) {
    return new SubgraphLayer(
        Column.read(in).toLongs(),
        Column.read(in),
        Column.read(in),
        Column.read(in).toInts(),
        Column.read(in).toInts(),
        Table.read(in),
        FloatLists.read(in));
  }
}
