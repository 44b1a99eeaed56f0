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
 * Draws each row's negatives along a random permutation of the node numbers. It passes over at most
 * the source and its links, so it always ends.
 */
final class NegativeSampler {
  private final SamplingRequest request;
  private final Neighbourhoods links;
  private final int wanted;
  private final long[] keys;

  /** Each row has room for as many as are wanted. */
  private final int[] drawn;

  private final int[] counts;
  private final int[] steps;

  NegativeSampler(SamplingRequest request, Neighbourhoods links, int wanted) {
    this.request = request;
    this.links = links;
    this.wanted = (int) Math.min(wanted, request.populations().max());
    this.keys = request.keys();
    this.drawn = new int[Math.multiplyExact(request.size(), this.wanted)];
    this.counts = new int[request.size()];
    this.steps = new int[request.size()];
  }

  ListColumn draw() {

    // A source that links to most nodes would walk far for each of its targets.
    IntPredicate crowded = row -> links.degree(row) > population(row) - population(row) / 16;
    Long2ObjectOpenHashMap<int[]> freeOfSource = new Long2ObjectOpenHashMap<>();
    int[] crowdedRows = IntStream.range(0, request.size()).filter(crowded).toArray();
    // A source's largest population comes first, so that its free nodes serve all its rows.
    IntArrays.quickSort(crowdedRows, (a, b) -> Integer.compare(population(b), population(a)));
    for (int row : crowdedRows) {
      drawAmong(
          row, freeOfSource.computeIfAbsent(request.nodes().get(row), (long source) -> free(row)));
    }
    int[] walking = IntStream.range(0, request.size()).filter(crowded.negate()).toArray();
    while (walking.length > 0) {
      walk(walking);
      walking =
          Arrays.stream(walking)
              .filter(row -> counts[row] < wanted && steps[row] < population(row))
              .toArray();
    }
    int[] starts = ListColumn.starts(counts);
    int[] nodes = new int[starts[counts.length]];
    for (int row = 0; row < counts.length; row++) {
      System.arraycopy(drawn, row * wanted, nodes, starts[row], counts[row]);
    }
    return new ListColumn(starts, Column.of(nodes));
  }

  /** Each row tries as many nodes as it still lacks. */
  private void walk(int[] rows) {
    IntArrayList askers = new IntArrayList();
    IntArrayList nodes = new IntArrayList();
    for (int row : rows) {
      for (int lacking = wanted - counts[row];
          lacking > 0 && steps[row] < population(row);
          lacking--) {
        askers.add(row);
        nodes.add(Permutation.at(keys[row], population(row), steps[row]++));
      }
    }
    boolean[] linked = links.contain(askers.toIntArray(), nodes.toIntArray());
    for (int i = 0; i < linked.length; i++) {
      if (!linked[i] && !isSelf(askers.getInt(i), nodes.getInt(i))) {
        add(askers.getInt(i), nodes.getInt(i));
      }
    }
  }

  private int[] free(int row) {
    return links
        .lack(row, population(row))
        .intStream()
        .filter(node -> !isSelf(row, node))
        .toArray();
  }

  private void drawAmong(int row, int[] free) {
    int found = Arrays.binarySearch(free, population(row));
    int candidates = found < 0 ? -found - 1 : found;
    for (int step = 0; step < Math.min(wanted, candidates); step++) {
      add(row, free[Permutation.at(keys[row], candidates, step)]);
    }
  }

  private int population(int row) {
    return request.populations().getInt(row);
  }

  private void add(int row, int node) {
    drawn[row * wanted + counts[row]++] = node;
  }

  private boolean isSelf(int row, int node) {
    return node == request.limits().get(row);
  }
}
