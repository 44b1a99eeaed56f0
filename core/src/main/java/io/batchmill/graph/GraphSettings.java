package io.batchmill.graph;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Retention;
import java.io.Serializable;
import java.util.Collections;
import java.util.Set;

/**
 * The validated options of a graph feed, as {@link GraphOptions} reads them.
 *
 * @param trainFrom the earliest time of a target
 * @param edgeFields the fields that a batch gets a tensor for
 * @param lookBack how many milliseconds older than its target an edge may be, or {@link
 *     Retention#FOREVER}
 * @param sharesSources whether a target and its negatives share one subgraph of their source
 */
public record GraphSettings(
    GraphSchema schema,
    Fanouts fanouts,
    boolean undirected,
    NodeIds nodeIds,
    AdjacencySettings.Duplicates duplicates,
    Exclude exclude,
    NegativeSettings negativeSampling,
    Strategy strategy,
    Visibility visibility,
    Retention retention,
    long trainFrom,
    Set<EdgeField> edgeFields,
    int shards,
    TargetSettings targets,
    FeatureSettings features,
    long lookBack,
    boolean sharesSources,
    EdgeLayout edgeLayout)
    implements Serializable {
  /** Whether the input's node ids are used as they are, or numbered from 0. */
  public enum NodeIds {
    AS_IS,
    DENSE
  }

  /** Which edges a batch's targets hide. */
  public enum Exclude {
    PAIR,
    ID,
    NONE
  }

  /**
   * How a node's neighbours are sampled. The constants are the values of the {@code strategy}
   * option. The package {@code io.batchmill.sampling} implements them, and says how to add one.
   */
  public enum Strategy {
    UNIFORM,
    WEIGHTED,
    RECENT;

    /** Whether the strategy chooses by time. */
    public boolean usesTimes() {
      return this == RECENT;
    }
  }

  /** How late an edge may be and still be a neighbour. */
  public enum Visibility {
    WINDOW,
    BEFORE_WINDOW,
    BEFORE_TARGET
  }

  /** Whether a batch has {@code edge_index}, or the shorter form that a reader expands to it. */
  public enum EdgeLayout {
    COO,
    CSC
  }

  /** The most negatives that are drawn for a target of any split. */
  public int negatives() {
    return Collections.max(negativeSampling.counts());
  }

  /** Whether rows need more than the columns of the first release. */
  boolean hasTaskColumns() {
    return targets.areSeparate()
        || targets.task() != TargetSettings.Task.LINK
        || features.onNodes()
        || features.onEdges();
  }

  public boolean predictsNodes() {
    return targets.task() == TargetSettings.Task.NODE;
  }

  /** Whether the dictionary numbers the nodes. */
  public boolean numbersNodes() {
    return nodeIds == NodeIds.DENSE;
  }

  /** Whether a draw needs only the degrees, and nothing of the edges themselves. */
  public boolean drawsByRank() {
    return strategy == Strategy.UNIFORM && !isTemporal();
  }

  /** Whether each pair of a batch has a subgraph of its own. */
  public boolean isTemporal() {
    return visibility == Visibility.BEFORE_TARGET;
  }
}
