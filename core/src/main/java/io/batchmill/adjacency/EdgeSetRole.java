package io.batchmill.adjacency;

/**
 * What an edge set is for. A role and an index make the set's number, which is stored in state:
 * sampled sets count up from 0, the next three roles down from -1, and the rest down from -2^30.
 */
public enum EdgeSetRole {
  /** The in-edges that hops draw from. */
  SAMPLED,
  /** The in-edges that no hop may draw, but that negatives must avoid. */
  HELD_OUT,
  /** The out-edges of a relation whose edges are not in-edges of both their ends. */
  OUT_EDGES,
  /** One entry for each node of a type, with the time at which the node appeared. */
  NODES,
  /** The versions of the features of a type's nodes; see {@link FeatureResolver}. */
  FEATURES,
  /**
   * For the nodes of a type, the other ends of their held-out pairs. The relation is that end's
   * type.
   */
  HELD_OUT_PAIRS,
  /** The targets of a relation that came apart from its edges, as out-edges. */
  TARGET_LINKS,
  /** One out-edge for each pair of a relation that has been linked, deleted or not. */
  PAST_LINKS,
  /** The in-edges of a relation that make a node popular. */
  COUNTED,
  /** One entry for each node with counted edges, whose time is their number. */
  DEGREES,
  /**
   * One entry for each node of a type that is the source of an edge, where no other set shows it.
   */
  SOURCES;

  private static final EdgeSetRole[] ROLES = values();
  private static final int SECOND_RANGE = 1 << 30;
  private static final int SECOND_RANGE_ROLES = 16;

  public int edgeSet(int index) {
    return switch (this) {
      case SAMPLED -> index;
      case HELD_OUT -> -3 * index - 1;
      case OUT_EDGES -> -3 * index - 2;
      case NODES -> -3 * index - 3;
      case FEATURES -> inSecondRange(index, 0);
      case HELD_OUT_PAIRS -> inSecondRange(index, 1);
      case TARGET_LINKS -> inSecondRange(index, 2);
      case PAST_LINKS -> inSecondRange(index, 3);
      case COUNTED -> inSecondRange(index, 4);
      case DEGREES -> inSecondRange(index, 5);
      case SOURCES -> inSecondRange(index, 6);
    };
  }

  private static int inSecondRange(int index, int role) {
    return ~(SECOND_RANGE + SECOND_RANGE_ROLES * index + role);
  }

  public static EdgeSetRole of(int edgeSet) {
    if (edgeSet >= 0) {
      return SAMPLED;
    }
    return ROLES[~edgeSet < SECOND_RANGE ? 1 + ~edgeSet % 3 : 4 + ~edgeSet % SECOND_RANGE_ROLES];
  }

  public static int indexOf(int edgeSet) {
    if (edgeSet >= 0) {
      return edgeSet;
    }
    return ~edgeSet < SECOND_RANGE ? ~edgeSet / 3 : (~edgeSet - SECOND_RANGE) / SECOND_RANGE_ROLES;
  }

  /** Whether a node exists by having rows in a set of this role. */
  boolean makesNodesExist() {
    return this == SAMPLED || this == HELD_OUT || this == OUT_EDGES || this == FEATURES;
  }
}
