package io.batchmill.sampling;

import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.random.Permutation;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Draws each row's negatives by trying node ordinals in the order of a random permutation. It skips
 * only the source and its neighbours, so unlike rejection sampling it always ends.
 */
final class NegativeSampler {
  private final SamplingRequest request;
  private final Neighbourhoods outEdges;
  private final int wanted;
  private final long[] randomKeys;

  /** The negatives of all rows, with {@code wanted} elements reserved for each row. */
  private final int[] drawn;

  private final int[] counts;
  private final int[] triedCounts;

  NegativeSampler(SamplingRequest request, Neighbourhoods outEdges, int wanted) {
    this.request = request;
    this.outEdges = outEdges;
    this.wanted = (int) Math.min(wanted, request.candidateCounts().max());
    this.randomKeys = request.randomKeys();
    this.drawn = new int[Math.multiplyExact(request.size(), this.wanted)];
    this.counts = new int[request.size()];
    this.triedCounts = new int[request.size()];
  }

  ListColumn draw() {

    // A source that links to nearly all nodes would need many tries for each of its targets, so its
    // non-neighbours are listed once instead.
    IntPredicate linksToMost =
        row -> outEdges.degree(row) > candidateCount(row) - candidateCount(row) / 16;
    Long2ObjectOpenHashMap<int[]> candidatesBySource = new Long2ObjectOpenHashMap<>();
    int[] denseRows = IntStream.range(0, request.size()).filter(linksToMost).toArray();
    // A source's row with the most candidates comes first, so that its list covers the other rows.
    IntArrays.quickSort(denseRows, (a, b) -> Integer.compare(candidateCount(b), candidateCount(a)));
    for (int row : denseRows) {
      drawAmong(
          row,
          candidatesBySource.computeIfAbsent(
              request.nodes().get(row), (long source) -> nonNeighbours(row)));
    }
    int[] unfinished = IntStream.range(0, request.size()).filter(linksToMost.negate()).toArray();
    while (unfinished.length > 0) {
      tryNextNodes(unfinished);
      unfinished =
          Arrays.stream(unfinished)
              .filter(row -> counts[row] < wanted && triedCounts[row] < candidateCount(row))
              .toArray();
    }
    int[] starts = ListColumn.starts(counts);
    int[] nodes = new int[starts[counts.length]];
    for (int row = 0; row < counts.length; row++) {
      System.arraycopy(drawn, row * wanted, nodes, starts[row], counts[row]);
    }
    return new ListColumn(starts, Column.of(nodes));
  }

  /** Lets each row try as many further nodes as it still needs. */
  private void tryNextNodes(int[] rows) {
    IntArrayList rowOfNode = new IntArrayList();
    IntArrayList nodes = new IntArrayList();
    for (int row : rows) {
      for (int missing = wanted - counts[row];
          missing > 0 && triedCounts[row] < candidateCount(row);
          missing--) {
        rowOfNode.add(row);
        nodes.add(Permutation.at(randomKeys[row], candidateCount(row), triedCounts[row]++));
      }
    }
    boolean[] linked = outEdges.hasNeighbours(rowOfNode.toIntArray(), nodes.toIntArray());
    for (int i = 0; i < linked.length; i++) {
      if (!linked[i] && !isSelf(rowOfNode.getInt(i), nodes.getInt(i))) {
        add(rowOfNode.getInt(i), nodes.getInt(i));
      }
    }
  }

  private int[] nonNeighbours(int row) {
    return outEdges
        .nonNeighbours(row, candidateCount(row))
        .intStream()
        .filter(node -> !isSelf(row, node))
        .toArray();
  }

  private void drawAmong(int row, int[] nonNeighbours) {
    int found = Arrays.binarySearch(nonNeighbours, candidateCount(row));
    int candidates = found < 0 ? -found - 1 : found;
    for (int step = 0; step < Math.min(wanted, candidates); step++) {
      add(row, nonNeighbours[Permutation.at(randomKeys[row], candidates, step)]);
    }
  }

  private int candidateCount(int row) {
    return request.candidateCounts().getInt(row);
  }

  private void add(int row, int node) {
    drawn[row * wanted + counts[row]++] = node;
  }

  /** In a request for negatives, a row's limit is the ordinal of its source. */
  private boolean isSelf(int row, int node) {
    return node == request.sourceOrdinals().get(row);
  }
}
