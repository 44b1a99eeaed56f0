package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.ListColumn;
import io.batchmill.graph.GraphSettings;
import io.batchmill.input.FeedLimit;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.ints.IntHeaps;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Samples neighbours by reading every edge of a node. It implements each {@link
 * GraphSettings.Strategy}, and is used whenever the choice depends on weights or times.
 */
final class ScanningNeighbourSampler {
  private static final int EDGES_PER_SCAN = 1 << 16;

  private final GraphSettings graph;
  private final SamplingRequest request;
  private final Neighbourhoods neighbourhoods;
  private final int[] wanted;
  private final TargetExclusion exclusion;
  private final long[] randomKeys;
  private final int[] starts;
  private final IntArrayList chosen = new IntArrayList();

  ScanningNeighbourSampler(
      GraphSettings graph,
      SamplingRequest request,
      Neighbourhoods neighbourhoods,
      int[] wanted,
      TargetExclusion exclusion) {
    this.graph = graph;
    this.request = request;
    this.neighbourhoods = neighbourhoods;
    this.wanted = wanted;
    this.exclusion = exclusion;
    this.randomKeys = request.randomKeys();
    this.starts = new int[wanted.length + 1];
  }

  SampledEdges draw() {
    for (int from = 0, to = 0; from < wanted.length; from = to) {
      for (long edges = 0; to < wanted.length && edges < EDGES_PER_SCAN; to++) {
        edges += neighbourhoods.degree(to);
      }
      scan(IntStream.range(from, to).toArray());
    }
    return new SampledEdges(starts, chosen.elements());
  }

  /** Reads all edges of these rows, and chooses among those that each row may see. */
  private void scan(int[] rows) {
    int[] edgeStarts = ListColumn.starts(rows.length, i -> neighbourhoods.degree(rows[i]));
    int[] ranks = new int[edgeStarts[rows.length]];
    for (int i = 0; i < rows.length; i++) {
      for (int at = edgeStarts[i]; at < edgeStarts[i + 1]; at++) {
        ranks[at] = at - edgeStarts[i];
      }
    }
    Neighbourhoods.SelectedEdges edges = neighbourhoods.select(rows, edgeStarts, ranks);
    byte[] visible = exclusion.visible(rows, edgeStarts, edges);
    boolean weighted = graph.strategy() == GraphSettings.Strategy.WEIGHTED;
    long[] times = edges.read(EdgeField.TIME);
    long[] weights = weighted ? edges.read(EdgeField.WEIGHT) : times;
    long[] deletedAt = graph.isTemporal() ? edges.deletedAt() : times;
    long[] scores = new long[ranks.length];
    int[] candidates = new int[ranks.length];
    for (int i = 0; i < rows.length; i++) {
      int row = rows[i];
      long limit = request.timeLimits().get(row);
      int count = 0;
      for (int at = edgeStarts[i]; at < edgeStarts[i + 1]; at++) {
        if (visible[at] != 0
            && (!graph.isTemporal() || (times[at] < limit && deletedAt[at] >= limit))
            && (!weighted || weight(weights[at]) > 0)) {
          candidates[count++] = at;
        }
      }
      if (count > wanted[row]) {
        // Each strategy moves the edges that it chooses to the front of the candidates.
        switch (graph.strategy()) {
          case UNIFORM -> moveRandomToFront(candidates, count, row);
          case RECENT -> moveBestToFront(candidates, count, wanted[row], times);
          case WEIGHTED -> {
            for (int c = 0; c < count; c++) {
              scores[candidates[c]] =
                  score(
                      Seeds.derive(randomKeys[row], ranks[candidates[c]]),
                      weight(weights[candidates[c]]));
            }
            moveBestToFront(candidates, count, wanted[row], scores);
          }
        }
        count = wanted[row];
        Arrays.sort(candidates, 0, count);
      }
      FeedLimit.BATCH_EDGES.check((long) chosen.size() + count);
      for (int c = 0; c < count; c++) {
        chosen.add(ranks[candidates[c]]);
      }
      starts[row + 1] = chosen.size();
    }
  }

  private static float weight(long bits) {
    return Float.intBitsToFloat((int) bits);
  }

  /**
   * Scores an edge so that the highest scores are a weighted sample without replacement (Efraimidis
   * and Spirakis). StrictMath gives the same bits on every machine, and positive doubles sort as
   * their bits do.
   */
  private static long score(long key, float weight) {
    return Double.doubleToLongBits(weight / -StrictMath.log(Seeds.fraction(key)));
  }

  private void moveRandomToFront(int[] candidates, int count, int row) {
    for (int c = 0; c < wanted[row]; c++) {
      IntArrays.swap(candidates, c, c + Seeds.below(Seeds.derive(randomKeys[row], c), count - c));
    }
  }

  /** Moves the highest scores to the front. Among equal scores, the later arrival wins. */
  private static void moveBestToFront(int[] candidates, int count, int best, long[] scores) {
    IntComparator worstFirst =
        (a, b) ->
            scores[a] != scores[b] ? Long.compare(scores[a], scores[b]) : Integer.compare(a, b);
    IntArrays.reverse(candidates, 0, count);
    IntHeaps.makeHeap(candidates, best, worstFirst);
    for (int c = best; c < count; c++) {
      if (worstFirst.compare(candidates[c], candidates[0]) > 0) {
        candidates[0] = candidates[c];
        IntHeaps.downHeap(candidates, best, 0, worstFirst);
      }
    }
  }
}
