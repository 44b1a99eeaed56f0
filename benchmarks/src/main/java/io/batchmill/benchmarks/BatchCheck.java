package io.batchmill.benchmarks;

import io.batchmill.batch.CscLayout;
import io.batchmill.batch.Safetensors;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Checks standard batches against a sorted list of the edges, so that a fast wrong answer cannot
 * pass.
 */
final class BatchCheck {
  private static final int FANOUT = 10;

  /** Each edge as its node in the high half and its neighbour in the low. */
  private final long[] edges;

  BatchCheck(LongStream pairs) {
    edges =
        pairs
            .mapMulti(
                (pair, out) -> {
                  out.accept(pair);
                  if (Rmat.src(pair) != Rmat.dst(pair)) {
                    out.accept(edge(Rmat.dst(pair), Rmat.src(pair)));
                  }
                })
            .toArray();
    Arrays.sort(edges);
  }

  private static long edge(long node, long neighbour) {
    return node << 32 | neighbour;
  }

  void check(byte[] bytes) {
    Safetensors batch = CscLayout.expand(Safetensors.parse(bytes));
    long[] ids = batch.tensor("n_id").longs();
    long[] pairs = batch.tensor("edge_label_index").longs();
    require(pairs.length == 4 * 1024, "1,024 targets with a negative each");
    LongSet hidden = new LongOpenHashSet();
    for (int i = 0; i < 2048; i++) {
      long src = ids[(int) pairs[i]];
      long dst = ids[(int) pairs[2048 + i]];
      require(
          (copies(edge(src, dst)) > 0) == (i < 1024), "targets are edges, and negatives are not");
      if (i < 1024) {
        hidden.add(edge(src, dst));
        hidden.add(edge(dst, src));
      }
    }
    Long2IntOpenHashMap hiddenOfNode = new Long2IntOpenHashMap();
    hidden.forEach((long edge) -> hiddenOfNode.addTo(edge >> 32, copies(edge)));

    long[] index = batch.tensor("edge_index").longs();
    int[] drawn = new int[ids.length];
    Long2IntOpenHashMap shown = new Long2IntOpenHashMap();
    for (int e = 0; e < index.length / 2; e++) {
      int node = (int) index[index.length / 2 + e];
      long edge = edge(ids[node], ids[(int) index[e]]);
      require(
          !hidden.contains(edge) && shown.addTo(edge, 1) < copies(edge),
          "neighbours are real, visible and drawn once");
      drawn[node]++;
    }
    long[] layers = batch.tensor("num_sampled_nodes").longs();
    for (int node = 0; node < layers[0] + layers[1]; node++) {
      int degree = rank(edge(ids[node] + 1, 0)) - rank(edge(ids[node], 0));
      require(
          drawn[node] == Math.min(FANOUT, degree - hiddenOfNode.get(ids[node])),
          "fanouts are exact");
    }
  }

  private int copies(long edge) {
    return rank(edge + 1) - rank(edge);
  }

  /** The number of edges below this one. */
  private int rank(long edge) {
    int low = 0;
    for (int step = Integer.highestOneBit(edges.length); step > 0; step /= 2) {
      low += low + step <= edges.length && edges[low + step - 1] < edge ? step : 0;
    }
    return low;
  }

  static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalStateException("the benchmark's output breaks the rule: " + rule);
    }
  }
}
