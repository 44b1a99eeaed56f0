package io.batchmill.graph;

import java.io.Serializable;
import java.util.List;

/**
 * Says how many edges are sampled per node in each hop, like PyG's {@code num_neighbors}.
 *
 * @param lists one list for all relations together or, if {@code perRelation}, one for each
 */
public record Fanouts(boolean perRelation, List<List<Integer>> lists) implements Serializable {
  /** The fanout that takes every edge. */
  public static final int ALL = -1;

  public int hops() {
    return lists.get(0).size();
  }
}
