package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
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
 * A graph batch on its way through the {@link SamplingStep}s, each of which adds to it. Its
 * <i>pairs</i> are the targets followed by the negatives.
 *
 * @param targetOfNegative for each negative, the index of its target
 * @param negatives the {@code dst} of each negative
 * @param layers the pairs, then each hop so far; empty until {@link #withSeedNodes} is called
 */
public record PartialSubgraph(
    PlannedBatch planned,
    Column targetOfNegative,
    Column negatives,
    List<SubgraphLayer> layers,
    SubgraphFeatures nodeFeatures)
    implements WireWritable {
  public static PartialSubgraph of(PlannedBatch planned) {
    return new PartialSubgraph(
        planned, Column.constant(0, 0), Column.constant(0, 0), List.of(), SubgraphFeatures.NONE);
  }

  static int relation(PlannedBatch planned) {
    return planned.rows().table().column(EdgeColumns.RELATION).getInt(0);
  }

  /** Returns how many relations the dictionary had when the batch was planned. */
  static int relationCount(PlannedBatch planned) {
    return planned.rows().dictionary().size(GraphFeed.RELATION_SPACE);
  }

  Table targets() {
    return planned.rows().table();
  }

  int pairCount() {
    return targets().size() + negatives.size();
  }

  /** Returns the index of a pair's target: the pair itself, or the one it is a negative of. */
  int targetOf(int pair) {
    return pair < targets().size() ? pair : targetOfNegative.getInt(pair - targets().size());
  }

  /**
   * Returns the pair that each of some subgraphs was drawn for. They have the same number, except
   * that shared subgraphs of sources follow those of all pairs, and count as their target's.
   */
  int[] pairsOf(Column subgraphs) {
    int count = pairCount();
    int[] pairs = subgraphs.toInts();
    for (int i = 0; i < pairs.length && subgraphs.max() >= count; i++) {
      pairs[i] -= pairs[i] < count ? 0 : count;
    }
    return pairs;
  }

  /** Returns the time that each of some subgraphs is drawn as of. */
  Column timesOf(Column subgraphs) {
    Column asOf = EdgeColumns.asOf(targets());
    return Column.of(pairCount(), pair -> asOf.get(targetOf(pair))).select(pairsOf(subgraphs));
  }

  /** Returns the position of a layer's first node. */
  int firstPosition(int layer) {
    int position = 0;
    for (int i = 0; i < layer; i++) {
      position += layers.get(i).nodes().length;
    }
    return position;
  }

  /** Returns the type of each node of the batch. */
  Column nodeTypes() {
    return Column.concat(layers.stream().map(SubgraphLayer::types).toList());
  }

  /** Returns the subgraph of each node of the batch. */
  Column nodeSubgraphs() {
    return Column.concat(layers.stream().map(SubgraphLayer::subgraphs).toList());
  }

  long destination(int pair) {
    return pair < targets().size()
        ? targets().column(EdgeColumns.DST).get(pair)
        : negatives.get(pair - targets().size());
  }

  PartialSubgraph withNegatives(Column targetOfEach, Column dst) {
    return new PartialSubgraph(planned, targetOfEach, dst, layers, nodeFeatures);
  }

  PartialSubgraph with(SubgraphLayer layer) {
    return new PartialSubgraph(
        planned,
        targetOfNegative,
        negatives,
        Stream.concat(layers.stream(), Stream.of(layer)).toList(),
        nodeFeatures);
  }

  PartialSubgraph with(SubgraphFeatures features) {
    return new PartialSubgraph(planned, targetOfNegative, negatives, layers, features);
  }

  /**
   * Adds the first layer, if it is missing: the sources of all pairs, then their destinations, or
   * else the target nodes.
   */
  PartialSubgraph withSeedNodes(GraphSettings graph) {
    if (!layers.isEmpty()) {
      return this;
    }
    Table noEdges = EdgeField.tableOf(field -> Column.constant(0, 0));
    if (graph.predictsNodes()) {
      int size = targets().size();
      return with(
          new SubgraphLayer(
              targets().column(EdgeColumns.SRC).toLongs(),
              Column.constant(size, graph.targets().nodeType()),
              graph.isTemporal() ? Column.range(0, size) : Column.constant(size, 0),
              new int[0],
              new int[0],
              noEdges));
    }
    int srcType = graph.schema().srcType(relation(planned));
    int dstType = graph.schema().dstType(relation(planned));
    Column sources = targets().column(EdgeColumns.SRC);

    int pairs = pairCount();
    int[] subgraphs = new int[2 * pairs];
    for (int pair = 0; pair < pairs && graph.isTemporal(); pair++) {
      // If the target's own ends shared a subgraph, its shape would differ from a negative's.
      subgraphs[pair] = graph.sharesSources() ? pairs + targetOf(pair) : pair;
      subgraphs[pairs + pair] = pair;
    }
    long[] ends = new long[2 * pairs];
    int[] types = new int[2 * pairs];
    for (int pair = 0; pair < pairs; pair++) {
      ends[pair] = sources.get(targetOf(pair));
      ends[pairs + pair] = destination(pair);
      types[pair] = srcType;
      types[pairs + pair] = dstType;
    }
    return with(
        new HashNodeNumbering(
                layers,
                Column.of(ends),
                Column.of(types),
                Column.of(subgraphs),
                IndexSort.identity(ends.length + 1))
            .layer(new int[0], noEdges));
  }

  @Override
  public void write(WireWriter out) {
    out.put(planned).put(targetOfNegative).put(negatives).putAll(layers).put(nodeFeatures);
  }

  public static PartialSubgraph read(WireReader in) {
    return new PartialSubgraph(
        PlannedBatch.read(in),
        Column.read(in),
        Column.read(in),
        in.getAll(SubgraphLayer::read),
        SubgraphFeatures.read(in));
  }
}
