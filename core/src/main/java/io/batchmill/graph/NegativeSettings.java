package io.batchmill.graph;

import java.io.Serializable;
import java.util.List;

/**
 * Says how a graph feed draws negatives.
 *
 * @param counts how many are drawn for each target, by the index of its split
 */
public record NegativeSettings(List<Integer> counts, Check check, Strategy strategy)
    implements Serializable {
  /** Which links of its source rule a node out. */
  public enum Check {
    EVER,
    SAME_TIME
  }

  /** Which nodes are drawn. */
  public enum Strategy {
    UNIFORM,
    POPULAR,
    HISTORICAL
  }
}
