package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeOrder;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.graph.GraphSettings;
import io.batchmill.input.FeedLimit;
import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Samples neighbours when the choice depends on times or weights, by which the store has then
 * ordered each node's edges. It searches that order and reads only the edges that it tries, so its
 * time grows with the logarithm of the degree. It implements each {@link GraphSettings.Strategy}.
 */
final class OrderedNeighbourSampler {
  private final GraphSettings graph;
  private final SamplingRequest request;
  private final Neighbourhoods neighbourhoods;
  private final TargetExclusion exclusion;
  private final LongArrayList chosen = new LongArrayList();

  OrderedNeighbourSampler(
      GraphSettings graph,
      SamplingRequest request,
      Neighbourhoods neighbourhoods,
      TargetExclusion exclusion) {
    this.graph = graph;
    this.request = request;
    this.neighbourhoods = neighbourhoods;
    this.exclusion = exclusion;
  }

  SelectedEdges draw(int[] wanted) {
    long[] randomKeys = request.randomKeys();
    int[] starts = new int[wanted.length + 1];
    for (int row = 0; row < wanted.length; row++) {
      if (wanted[row] > 0) {
        NodeEdges edges = neighbourhoods.edgesOf(row);
        int end = starts[row] + wanted[row];
        switch (graph.strategy()) {
          case UNIFORM -> drawUniform(inTime(edges, row), row, end, randomKeys[row]);
          case RECENT -> takeLatest(inTime(edges, row), row, end);
          case WEIGHTED -> drawWeighted(edges, row, end, randomKeys[row]);
        }
        sortByArrival(edges, starts[row]);
      }
      FeedLimit.BATCH_EDGES.check(chosen.size());
      starts[row + 1] = chosen.size();
    }
    return neighbourhoods.selectAddresses(starts, chosen.elements());
  }

  private NodeEdges inTime(NodeEdges edges, int row) {
    return graph.isTemporal() ? edges.before(request.timeLimits().get(row)) : edges;
  }

  private void addIfVisible(NodeEdges edges, long edge, int row) {
    if ((!graph.isTemporal() || edges.deletedAt(edge) >= request.timeLimits().get(row))
        && !exclusion.hides(row, edges, edge)) {
      chosen.add(edge);
    }
  }

  private void takeLatest(NodeEdges edges, int row, int end) {
    while (chosen.size() < end) {
      long edge = edges.removeLast();
      if (edge == NodeEdges.NO_EDGE) {
        return;
      }
      addIfVisible(edges, edge, row);
    }
  }

  private void drawUniform(NodeEdges edges, int row, int end, long randomKey) {
    int size = edges.size();
    if (size <= end - chosen.size()) {
      takeLatest(edges, row, end);
      return;
    }
    for (int tried = 0; tried < size && chosen.size() < end; tried++) {
      addIfVisible(edges, edges.at(Permutation.at(randomKey, size, tried)), row);
    }
  }

  /** The edges of one weight class, of which those that were taken are no longer drawn. */
  private static final class WeightClass {
    final NodeEdges edges;
    final double maxWeight;
    int left;

    /** The ranks that a Fisher-Yates shuffle has moved, by their new index. */
    private @Nullable Int2IntOpenHashMap moved;

    WeightClass(NodeEdges edges, int exponent) {
      this.edges = edges;
      this.maxWeight = Math.scalb(2.0, exponent);
      this.left = edges.size();
    }

    int rankAt(int index) {
      return moved == null ? index : moved.getOrDefault(index, index);
    }

    void take(int index) {
      int last = rankAt(--left);
      if (moved == null) {
        moved = new Int2IntOpenHashMap(4);
      }
      moved.put(index, last);
    }
  }

  /**
   * Draws one edge after another in proportion to its weight. It picks an edge as if all had their
   * class's highest weight, and accepts it with the share of that which it has, at least a half.
   * Unlike prefix sums of floats, this does not depend on how the edges are cut into segments.
   */
  private void drawWeighted(NodeEdges edges, int row, int end, long randomKey) {
    List<WeightClass> classes = new ArrayList<>();
    long left = 0;
    for (Map.Entry<Integer, NodeEdges> part :
        edges.byWeightClass().tailMap(EdgeOrder.NO_WEIGHT + 1).entrySet()) {
      classes.add(new WeightClass(inTime(part.getValue(), row), part.getKey()));
      left += classes.get(classes.size() - 1).left;
    }
    if (left <= end - chosen.size()) {
      classes.forEach(part -> takeLatest(part.edges, row, end));
      return;
    }
    long stream = Seeds.scramble(randomKey);
    for (long draw = 0; left > 0 && chosen.size() < end; draw += 3) {
      WeightClass part = pick(classes, Seeds.fraction(Seeds.child(stream, draw)));
      int index = Seeds.below(Seeds.child(stream, draw + 1), part.left);
      long edge = part.edges.at(part.rankAt(index));
      double weight = EdgeOrder.weight(edges.get(EdgeField.WEIGHT, edge));
      if (Seeds.fraction(Seeds.child(stream, draw + 2)) * part.maxWeight < weight) {
        part.take(index);
        left--;
        addIfVisible(edges, edge, row);
      }
    }
  }

  private static WeightClass pick(List<WeightClass> classes, double fraction) {
    double total = 0;
    for (WeightClass part : classes) {
      total += part.left * part.maxWeight;
    }
    double sum = 0;
    WeightClass picked = classes.get(0);
    for (int i = 0; i < classes.size() && sum <= fraction * total; i++) {
      if (classes.get(i).left > 0) {
        picked = classes.get(i);
        sum += picked.left * picked.maxWeight;
      }
    }
    return picked;
  }

  private void sortByArrival(NodeEdges edges, int from) {
    int count = chosen.size() - from;
    long[] sequences = new long[count];
    long[] addresses = new long[count];
    // The latest edges are taken first, so in reverse they are usually sorted already.
    for (int i = 0; i < count; i++) {
      addresses[i] = chosen.getLong(from + count - 1 - i);
      sequences[i] = edges.sequence(addresses[i]);
    }
    LongArrays.radixSort(sequences, addresses);
    chosen.setElements(from, addresses);
  }
}
