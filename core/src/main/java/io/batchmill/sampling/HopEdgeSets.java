package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Numbers the edge sets from which hops draw in-edges. There is one per node type or, with fanouts
 * per relation, one per node type and relation.
 */
record HopEdgeSets(GraphSettings graph) {
  int edgeSetOf(int relation, int nodeType) {
    return graph.fanouts().perRelation() ? relation * types() + nodeType : nodeType;
  }

  int nodeTypeOf(int edgeSet) {
    return edgeSet % types();
  }

  int fanout(int edgeSet, int hop) {
    return graph.fanouts().lists().get(edgeSet / types()).get(hop);
  }

  /**
   * Repeats each node for every edge set that it samples from in this hop, and appends the edge set
   * as a column. The first column of {@code nodes} is the node type.
   */
  Table expand(Table nodes, int hop) {
    int[][] edgeSetsOfType = edgeSetsByType(hop);
    Column types = nodes.column(0);
    if (Arrays.stream(edgeSetsOfType).allMatch(edgeSets -> edgeSets.length == 1)) {
      return nodes.withColumnAppended(types.map(type -> edgeSetsOfType[type][0]));
    }
    IntArrayList rows = new IntArrayList();
    IntArrayList edgeSets = new IntArrayList();
    for (int node = 0; node < nodes.size(); node++) {
      for (int edgeSet : edgeSetsOfType[types.getInt(node)]) {
        rows.add(node);
        edgeSets.add(edgeSet);
      }
    }
    return nodes.select(rows.toIntArray()).withColumnAppended(Column.of(edgeSets.toIntArray()));
  }

  private int[][] edgeSetsByType(int hop) {
    return IntStream.range(0, types())
        .mapToObj(type -> ofType(type).filter(edgeSet -> fanout(edgeSet, hop) != 0).toArray())
        .toArray(int[][]::new);
  }

  /** Returns the edge sets that nodes of a type have, in the order in which they are sampled. */
  IntStream ofType(int type) {
    return IntStream.range(0, graph.fanouts().lists().size())
        .filter(relation -> !graph.fanouts().perRelation() || reaches(relation, type))
        .map(relation -> edgeSetOf(relation, type));
  }

  private boolean reaches(int relation, int type) {
    GraphSchema schema = graph.schema();
    return schema.dstType(relation) == type
        || (graph.undirected() && schema.srcType(relation) == type);
  }

  private int types() {
    return graph.schema().nodeTypes().size();
  }
}
