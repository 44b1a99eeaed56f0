package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.List;

/**
 * Gives the nodes of a batch their positions in {@code n_id}, in the order in which they are
 * reached. A node is identified by its id, its type and its subgraph. Repeats are found subgraph by
 * subgraph, so that the hash table stays in the cache.
 */
final class HashNodeNumbering {
  private final long[] knownIds;
  private final Column knownTypes;
  private final Chains knownNodes;
  private final Column neighbours;
  private final Column types;
  private final int[] subgraphs;
  private final int[] starts;
  private final Chains runs;

  /**
   * For each edge, first where its neighbour occurs first, among the known nodes followed by the
   * edges, and in the end that neighbour's position.
   */
  private final int[] from;

  /** Links the indexes that have one subgraph, in ascending order. A link is an index plus one. */
  private record Chains(int[] heads, int[] next) {
    static Chains of(int[] subgraphs, int subgraphCount) {
      Chains chains = new Chains(new int[subgraphCount], new int[subgraphs.length]);
      for (int i = subgraphs.length - 1; i >= 0; i--) {
        chains.next[i] = chains.heads[subgraphs[i]];
        chains.heads[subgraphs[i]] = i + 1;
      }
      return chains;
    }
  }

  /**
   * Takes edges that follow some layers. They come in runs, each of which has one subgraph.
   *
   * @param types the type of each edge's neighbour
   * @param subgraphs that of each run
   * @param starts where each run starts, and where the last one ends
   */
  HashNodeNumbering(
      List<SubgraphLayer> layers, Column neighbours, Column types, Column subgraphs, int[] starts) {
    Column knownSubgraphs = Column.concat(layers.stream().map(SubgraphLayer::subgraphs).toList());
    int subgraphCount = (int) Math.max(knownSubgraphs.max(), subgraphs.max()) + 1;
    this.knownIds = new long[knownSubgraphs.size()];
    int at = 0;
    for (SubgraphLayer layer : layers) {
      System.arraycopy(layer.nodes(), 0, knownIds, at, layer.nodes().length);
      at += layer.nodes().length;
    }
    this.knownTypes = Column.concat(layers.stream().map(SubgraphLayer::types).toList());
    this.knownNodes = Chains.of(knownSubgraphs.toInts(), subgraphCount);
    this.neighbours = neighbours;
    this.types = types;
    this.subgraphs = subgraphs.toInts();
    this.starts = starts;
    this.runs = Chains.of(this.subgraphs, subgraphCount);
    this.from = new int[neighbours.size()];
  }

  /** Returns the layer with these edges and the nodes that are new. It may be called once. */
  SubgraphLayer layer(int[] layerStarts, Table edges) {
    NodeTable table = new NodeTable();
    int count = 0;
    for (int subgraph = 0; subgraph < runs.heads.length; subgraph++) {
      count += runs.heads[subgraph] == 0 ? 0 : findFirsts(subgraph, table);
    }
    int[] firstEdges = number(count);
    long[] nodes = new long[count];
    for (int node = 0; node < count; node++) {
      nodes[node] = neighbours.get(firstEdges[node]);
    }
    Column nodeTypes =
        types.isConstant()
            ? Column.constant(count, count == 0 ? 0 : types.min())
            : Column.of(count, node -> types.get(firstEdges[node]));
    return new SubgraphLayer(
        nodes, nodeTypes, subgraphsOf(firstEdges, count), from, layerStarts, edges);
  }

  /** Finds where each neighbour in a subgraph occurs first, and returns how many are new. */
  private int findFirsts(int subgraph, NodeTable table) {
    int capacity = 0;
    for (int link = knownNodes.heads[subgraph]; link > 0; link = knownNodes.next[link - 1]) {
      capacity++;
    }
    for (int link = runs.heads[subgraph]; link > 0; link = runs.next[link - 1]) {
      capacity += starts[link] - starts[link - 1];
    }
    table.reset(capacity);
    for (int link = knownNodes.heads[subgraph]; link > 0; link = knownNodes.next[link - 1]) {
      table.firstOf(knownIds[link - 1], knownTypes.getInt(link - 1), link - 1);
    }
    int known = table.size();
    for (int link = runs.heads[subgraph]; link > 0; ) {
      int start = starts[link - 1];
      // Runs that follow each other are taken as one, since every loop ends in a failed branch.
      while (runs.next[link - 1] == link + 1) {
        link++;
      }
      findFirsts(start, starts[link], table);
      link = runs.next[link - 1];
    }
    return table.size() - known;
  }

  private void findFirsts(int start, int end, NodeTable table) {
    for (int edge = start; edge < end; edge++) {
      from[edge] = table.firstOf(neighbours.get(edge), types.getInt(edge), knownIds.length + edge);
    }
  }

  /** Turns first occurrences into positions, and returns the first edge to each new node. */
  private int[] number(int count) {
    int known = knownIds.length;
    int[] firstEdges = new int[count + 1];
    for (int edge = 0, next = 0; edge < from.length; edge++) {
      int first = from[edge];
      int isKnown = (first - known) >> 31;
      from[edge] = known + next;
      from[edge] = (first & isKnown) | (from[(first - known) & ~isKnown] & ~isKnown);
      firstEdges[next] = edge;
      next += (known + edge - 1 - first) >>> 31;
    }
    return firstEdges;
  }

  private Column subgraphsOf(int[] firstEdges, int count) {
    if (runs.heads.length == 1) {
      return Column.constant(count, 0);
    }
    int[] ofNodes = new int[count];
    for (int node = 0, run = 0; node < count; node++) {
      while (starts[run + 1] <= firstEdges[node]) {
        run++;
      }
      ofNodes[node] = subgraphs[run];
    }
    return Column.of(ofNodes);
  }
}
