package io.batchmill.adjacency;

/**
 * What an edge set is for. A role and an index make the set's number, which is stored in state:
 * sampled sets count up from 0, and the others down from -1.
 */
public enum EdgeSetRole {
  /** The in-edges that hops draw from. */
  SAMPLED,
  /** The in-edges that no hop may draw, but that negatives must avoid. */
  HELD_OUT,
  /** The out-edges of a relation whose edges are not in-edges of both their ends. */
  OUT_EDGES,
  /** One entry for each node of a type, with the time at which the node appeared. */
  NODES;

  public int edgeSet(int index) {
    return switch (this) {
      case SAMPLED -> index;
      case HELD_OUT -> -3 * index - 1;
      case OUT_EDGES -> -3 * index - 2;
      case NODES -> -3 * index - 3;
    };
  }

  public static EdgeSetRole of(int edgeSet) {
    if (edgeSet >= 0) {
      return SAMPLED;
    }
    return switch (~edgeSet % 3) {
      case 0 -> HELD_OUT;
      case 1 -> OUT_EDGES;
      default -> NODES;
    };
  }

  public static int indexOf(int edgeSet) {
    return edgeSet >= 0 ? edgeSet : ~edgeSet / 3;
  }
}
