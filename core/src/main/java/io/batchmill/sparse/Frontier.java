package io.batchmill.sparse;

import io.batchmill.PublicApi;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sampled edges as aligned columns. The arrays are not copied.
 *
 * @param ids each edge's id in the whole graph
 * @param weights null if the edges have none
 */
@PublicApi
public record Frontier(long[] sources, long[] targets, long[] ids, float @Nullable [] weights) {
  public Frontier {
    if (sources.length != ids.length
        || targets.length != ids.length
        || (weights != null && weights.length != ids.length)) {
      throw new IllegalArgumentException(
          "a frontier needs a source, a target and, if weighted, a weight for each of its "
              + ids.length
              + " ids");
    }
  }

  public int size() {
    return ids.length;
  }

  /** The edges whose flag is not 0, in order. */
  Frontier select(byte[] keep) {
    int[] kept = new int[size()];
    int count = 0;
    for (int i = 0; i < kept.length; i++) {
      kept[count] = i;
      count += keep[i];
    }
    kept = Arrays.copyOf(kept, count);
    return new Frontier(
        gather(sources, kept),
        gather(targets, kept),
        gather(ids, kept),
        weights == null ? null : StableOrder.gather(weights, kept));
  }

  private static long[] gather(long[] column, int[] edges) {
    long[] gathered = new long[edges.length];
    Arrays.setAll(gathered, i -> column[edges[i]]);
    return gathered;
  }
}
