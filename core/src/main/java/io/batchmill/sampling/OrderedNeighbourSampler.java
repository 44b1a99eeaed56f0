package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeOrder;
import io.batchmill.adjacency.EdgeSelection;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.Retention;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.input.FeedLimit;
import io.batchmill.random.Permutation;
import io.batchmill.window.Windows;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.List;

/**
 * Samples neighbours when the choice depends on times or weights, by which the store has then
 * ordered each node's edges. It searches that order and reads only the edges that it tries, so its
 * time grows with the logarithm of the degree. It implements each {@link GraphSettings.Strategy}.
 */
final class OrderedNeighbourSampler {
  private final GraphSettings graph;
  private final Windows windows;
  private final long longestRetention;
  private final SamplingRequest request;
  private final Neighbourhoods neighbourhoods;
  private final TargetExclusion exclusion;

  /** The addresses of the edges that the current row has got. */
  private final LongArrayList chosen = new LongArrayList();

  OrderedNeighbourSampler(
      GraphFeed feed,
      SamplingRequest request,
      Neighbourhoods neighbourhoods,
      TargetExclusion exclusion) {
    this.graph = feed.graph();
    this.windows = feed.settings().windows();
    this.longestRetention = graph.retention().longest();
    this.request = request;
    this.neighbourhoods = neighbourhoods;
    this.exclusion = exclusion;
  }

  SelectedEdges draw(int[] wanted) {
    long[] randomKeys = request.randomKeys();
    if (graph.isTemporal() && graph.strategy() != GraphSettings.Strategy.WEIGHTED) {
      neighbourhoods.keepBefore(request.timeLimits());
    }
    EdgeSelection selection = neighbourhoods.newSelection(tailLengths(wanted));
    boolean[] mayHide = exclusion.mayHideInTails(selection);
    for (int row = 0; row < wanted.length; row++) {
      if (selection.hasTail(row) && !mayHide[row]) {
        selection.addTail();
      } else if (wanted[row] == 0 || neighbourhoods.degree(row) == 0) {
        selection.skip();
      } else {
        drawRow(row, wanted[row], randomKeys[row]);
        selection.add(chosen);
      }
      FeedLimit.BATCH_EDGES.check(selection.size());
    }
    return selection.finish();
  }

  /** Returns how many of its last edges each row takes unless one is hidden, or 0 if it draws. */
  private int[] tailLengths(int[] wanted) {
    int[] lengths = new int[wanted.length];
    boolean mayBeTooOld =
        graph.lookBack() != Retention.FOREVER
            || (graph.targets().history() > 0 && graph.retention().isLimited());
    if (graph.strategy() != GraphSettings.Strategy.WEIGHTED && !mayBeTooOld) {
      boolean takesLatest = graph.strategy() == GraphSettings.Strategy.RECENT;
      for (int row = 0; row < wanted.length; row++) {
        lengths[row] = takesLatest || neighbourhoods.degree(row) <= wanted[row] ? wanted[row] : 0;
      }
    }
    return lengths;
  }

  private void drawRow(int row, int wanted, long randomKey) {
    NodeEdges edges = neighbourhoods.edgesOf(row);
    chosen.clear();
    switch (graph.strategy()) {
      case UNIFORM -> drawUniform(inTime(edges, row), row, wanted, randomKey);
      case RECENT -> takeLatest(inTime(edges, row), row, wanted);
      case WEIGHTED -> drawWeighted(edges, row, wanted, randomKey);
    }
    sortByArrival(edges);
  }

  private NodeEdges inTime(NodeEdges edges, int row) {
    if (!graph.isTemporal()) {
      return edges;
    }
    long limit = request.timeLimits().get(row);
    long earliest =
        Math.max(
            earliestKept(limit, longestRetention),
            graph.lookBack() == Retention.FOREVER ? Long.MIN_VALUE : limit - graph.lookBack());
    return earliest == Long.MIN_VALUE ? edges.before(limit) : edges.before(limit).since(earliest);
  }

  /** With a history, the store also has edges that had expired by the window of a time. */
  private long earliestKept(long time, long retention) {
    return graph.targets().history() == 0 || retention == Retention.FOREVER
        ? Long.MIN_VALUE
        : windows.start(time) - retention;
  }

  private boolean wasLive(NodeEdges edges, long edge, long time) {
    return edges.deletedAt(edge) >= time
        && (graph.targets().history() == 0
            || edges.get(EdgeField.TIME, edge)
                >= earliestKept(
                    time, graph.retention().of((int) edges.get(EdgeField.RELATION, edge))));
  }

  private void addIfVisible(NodeEdges edges, long edge, int row) {
    if ((!graph.isTemporal() || wasLive(edges, edge, request.timeLimits().get(row)))
        && !exclusion.hides(row, edges, edge)) {
      chosen.add(edge);
    }
  }

  private void takeLatest(NodeEdges edges, int row, int wanted) {
    while (chosen.size() < wanted) {
      long edge = edges.removeLast();
      if (edge == NodeEdges.NO_EDGE) {
        return;
      }
      addIfVisible(edges, edge, row);
    }
  }

  private void drawUniform(NodeEdges edges, int row, int wanted, long randomKey) {
    int size = edges.size();
    if (size <= wanted) {
      takeLatest(edges, row, wanted);
      return;
    }
    for (int tried = 0; tried < size && chosen.size() < wanted; tried++) {
      addIfVisible(edges, edges.at(Permutation.at(randomKey, size, tried)), row);
    }
  }

  private void drawWeighted(NodeEdges edges, int row, int wanted, long randomKey) {
    List<WeightedDraw.WeightClass> classes = new ArrayList<>();
    edges
        .byWeightClass()
        .tailMap(EdgeOrder.NO_WEIGHT + 1)
        .forEach(
            (exponent, part) ->
                classes.add(
                    new WeightedDraw.WeightClass(inTime(part, row), Math.scalb(2.0, exponent))));
    WeightedDraw draw =
        new WeightedDraw(
            classes, edge -> EdgeOrder.weight(edges.get(EdgeField.WEIGHT, edge)), randomKey);
    if (draw.left() <= wanted) {
      classes.forEach(part -> takeLatest(part.edges(), row, wanted));
      return;
    }
    while (draw.left() > 0 && chosen.size() < wanted) {
      addIfVisible(edges, draw.next(), row);
    }
  }

  private void sortByArrival(NodeEdges edges) {
    long[] addresses = chosen.elements();
    // The latest edges are taken first, so in reverse they are usually sorted already.
    LongArrays.reverse(addresses, 0, chosen.size());
    long[] sequences = new long[chosen.size()];
    boolean isSorted = true;
    for (int i = 0; i < sequences.length; i++) {
      sequences[i] = edges.sequence(addresses[i]);
      isSorted &= i == 0 || sequences[i - 1] < sequences[i];
    }
    if (!isSorted) {
      LongArrays.radixSort(sequences, addresses, 0, sequences.length);
    }
  }
}
