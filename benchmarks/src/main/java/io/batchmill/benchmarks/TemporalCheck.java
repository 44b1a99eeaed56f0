package io.batchmill.benchmarks;

import static io.batchmill.benchmarks.BatchCheck.require;

import io.batchmill.batch.Safetensors;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Checks batches under {@code before-target} with {@code recent} against each node's edges in their
 * order of arrival, which is also that of their times.
 */
final class TemporalCheck {
  private static final int FANOUT = 10;
  private static final int TARGETS = 1024;

  /** For each node, its edges as their time in the high half and the neighbour in the low. */
  private final List<LongArrayList> edges;

  TemporalCheck(Rmat graph, int[] times) {
    edges = Stream.generate(LongArrayList::new).limit(1 << graph.scale()).toList();
    for (int i = 0; i < times.length; i++) {
      long pair = graph.pair(i);
      edges.get(Rmat.src(pair)).add(edge(times[i], Rmat.dst(pair)));
      if (Rmat.src(pair) != Rmat.dst(pair)) {
        edges.get(Rmat.dst(pair)).add(edge(times[i], Rmat.src(pair)));
      }
    }
  }

  private static long edge(long time, long neighbour) {
    return time << 32 | neighbour;
  }

  void check(byte[] bytes) {
    Safetensors batch = Safetensors.parse(bytes);
    long[] ids = batch.tensor("n_id").longs();
    long[] pairOfNode = batch.tensor("batch").longs();
    long[] pairs = batch.tensor("edge_label_index").longs();
    long[] pairTimes = batch.tensor("edge_label_time").longs();
    require(pairTimes.length == 2 * TARGETS, "1,024 targets with a negative each");
    for (int i = 0; i < TARGETS; i++) {
      long target = edge(pairTimes[i], ids[(int) pairs[2 * TARGETS + i]]);
      require(edges.get((int) ids[(int) pairs[i]]).contains(target), "targets are edges");
      require(pairTimes[TARGETS + i] == pairTimes[i], "a negative has its target's time");
    }

    long[] index = batch.tensor("edge_index").longs();
    long[] times = batch.tensor("edge_time").longs();
    List<LongArrayList> drawn = Stream.generate(LongArrayList::new).limit(ids.length).toList();
    for (int e = 0; e < times.length; e++) {
      int neighbour = (int) index[e];
      int node = (int) index[times.length + e];
      require(pairOfNode[neighbour] == pairOfNode[node], "subgraphs are disjoint");
      drawn.get(node).add(edge(times[e], ids[neighbour]));
    }
    long[] layers = batch.tensor("num_sampled_nodes").longs();
    for (int node = 0; node < layers[0] + layers[1]; node++) {
      long[] expected = latestBefore((int) ids[node], pairTimes[(int) pairOfNode[node]]);
      long[] actual = drawn.get(node).toLongArray();
      Arrays.sort(expected);
      Arrays.sort(actual);
      require(Arrays.equals(expected, actual), "neighbours are the latest before the pair's time");
    }
  }

  private long[] latestBefore(int node, long time) {
    LongArrayList all = edges.get(node);
    int end = all.size();
    while (end > 0 && all.getLong(end - 1) >> 32 >= time) {
      end--;
    }
    return all.subList(Math.max(0, end - FANOUT), end).toLongArray();
  }
}
