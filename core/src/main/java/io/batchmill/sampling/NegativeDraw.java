package io.batchmill.sampling;

import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.random.Permutation;
import io.batchmill.wire.Column;
import io.batchmill.wire.Ragged;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Draws each row's negatives along a random permutation of the node numbers. It passes over at most
 * the source and its links, so it always ends.
 */
final class NegativeDraw {
  private final Query query;
  private final Neighbourhoods links;
  private final int wanted;
  private final long[] keys;

  /** Each row has room for as many as are wanted. */
  private final int[] drawn;

  private final int[] counts;
  private final int[] steps;

  NegativeDraw(Query query, Neighbourhoods links, int wanted) {
    this.query = query;
    this.links = links;
    this.wanted = Math.min(wanted, query.population());
    this.keys = query.keys();
    this.drawn = new int[Math.multiplyExact(query.size(), this.wanted)];
    this.counts = new int[query.size()];
    this.steps = new int[query.size()];
  }

  Ragged draw() {
    int population = query.population();
    // A source that links to most nodes would walk far for each of its targets.
    IntPredicate crowded = row -> links.degree(row) > population - population / 16;
    Long2ObjectOpenHashMap<int[]> freeOfSource = new Long2ObjectOpenHashMap<>();
    IntStream.range(0, query.size())
        .filter(crowded)
        .forEach(
            row ->
                drawAmong(
                    row,
                    freeOfSource.computeIfAbsent(
                        query.nodes().get(row), (long source) -> free(row))));
    int[] walking = IntStream.range(0, query.size()).filter(crowded.negate()).toArray();
    while (walking.length > 0) {
      walk(walking);
      walking =
          Arrays.stream(walking)
              .filter(row -> counts[row] < wanted && steps[row] < population)
              .toArray();
    }
    int[] starts = Ragged.starts(counts);
    int[] nodes = new int[starts[counts.length]];
    for (int row = 0; row < counts.length; row++) {
      System.arraycopy(drawn, row * wanted, nodes, starts[row], counts[row]);
    }
    return new Ragged(starts, Column.of(nodes));
  }

  /** Each row tries as many nodes as it still lacks. */
  private void walk(int[] rows) {
    IntArrayList askers = new IntArrayList();
    IntArrayList nodes = new IntArrayList();
    for (int row : rows) {
      for (int lacking = wanted - counts[row];
          lacking > 0 && steps[row] < query.population();
          lacking--) {
        askers.add(row);
        nodes.add(Permutation.at(keys[row], query.population(), steps[row]++));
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
        .lack(row, query.population())
        .intStream()
        .filter(node -> !isSelf(row, node))
        .toArray();
  }

  private void drawAmong(int row, int[] free) {
    for (int step = 0; step < Math.min(wanted, free.length); step++) {
      add(row, free[Permutation.at(keys[row], free.length, step)]);
    }
  }

  private void add(int row, int node) {
    drawn[row * wanted + counts[row]++] = node;
  }

  private boolean isSelf(int row, int node) {
    return node == query.limits().get(row);
  }
}
