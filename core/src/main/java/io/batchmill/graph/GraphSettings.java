package io.batchmill.graph;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import java.io.Serializable;
import java.util.Set;

/**
 * The settings of a graph feed.
 *
 * @param retention in milliseconds, or {@link AdjacencySettings#FOREVER}
 * @param trainFrom the earliest time of a target
 */
public record GraphSettings(
    GraphSchema schema,
    Fanouts fanouts,
    boolean undirected,
    NodeIds nodeIds,
    AdjacencySettings.Duplicates duplicates,
    Exclude exclude,
    int negatives,
    Strategy strategy,
    Visibility visibility,
    long retention,
    long trainFrom,
    Set<EdgeField> edgeFields,
    int shards)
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

  /** How a node's edges are chosen. */
  public enum Strategy {
    UNIFORM,
    WEIGHTED,
    RECENT
  }

  /** How late an edge may be and still be a neighbour. */
  public enum Visibility {
    WINDOW,
    BEFORE_WINDOW,
    BEFORE_TARGET
  }

  /** Whether nodes go through the dictionary. Negatives are drawn as such numbers. */
  boolean numbersNodes() {
    return nodeIds == NodeIds.DENSE || negatives > 0;
  }

  /** Whether a negative must have appeared by its pair's time. */
  boolean timesNegatives() {
    return isTemporal() && negatives > 0;
  }

  /** The dictionary space of a node type. */
  public String nodeSpace(int type) {
    return (nodeIds == NodeIds.DENSE ? "node:" : "ordinal:") + schema.nodeTypes().get(type);
  }

  /** Whether a node's edges are drawn without a look at all of them. */
  public boolean drawsByRank() {
    return strategy == Strategy.UNIFORM && !isTemporal();
  }

  /** Whether each pair of a batch has a subgraph of its own. */
  public boolean isTemporal() {
    return visibility == Visibility.BEFORE_TARGET;
  }
}
