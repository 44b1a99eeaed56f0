package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.Table;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * The edges that one hop sampled, and the nodes that it added to the batch. A batch's first layer
 * has the seed nodes and the labelled pairs.
 *
 * @param nodes the id of each new node
 * @param types the type of each new node
 * @param subgraphs for each new node, 0 if all share one subgraph; else see {@link
 *     PartialSubgraph#pairsOf}
 * @param from each edge's neighbour, as a position among the batch's nodes. In the first layer, the
 *     sources of all pairs and then their destinations
 * @param starts for each node of the previous layer, where the edges that were sampled for it
 *     start, and where the last node's end. The first layer has none
 * @param edges one column for each {@link EdgeField}
 */
public record SubgraphLayer(
    long[] nodes,
    Column types,
    Column subgraphs,
    int[] from,
    int[] starts,
    Table edges,
    FloatLists edgeFeatures)
    implements WireWritable {
  SubgraphLayer(
      long[] nodes, Column types, Column subgraphs, int[] from, int[] starts, Table edges) {
    this(nodes, types, subgraphs, from, starts, edges, FloatLists.NONE);
  }

  SubgraphLayer withEdgeFeatures(FloatLists features) {
    return new SubgraphLayer(nodes, types, subgraphs, from, starts, edges, features);
  }

  @Override
  public void write(WireWriter out) {
    out.put(Column.of(nodes))
        .put(types)
        .put(subgraphs)
        .put(Column.of(from))
        .put(Column.of(starts))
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
