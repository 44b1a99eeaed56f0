package io.batchmill.graph;

import io.batchmill.window.Rows;

/** The columns of a graph feed's rows, after those of {@link Rows}, whose group is the relation. */
public final class Edges {
  public static final int RELATION = Rows.GROUP;

  /** One of the operations of {@link Updates}. */
  public static final int OPERATION = Rows.OWN;

  public static final int SRC = Rows.OWN + 1;
  public static final int DST = Rows.OWN + 2;
  public static final int ID = Rows.OWN + 3;

  /** The bits of a float. */
  public static final int WEIGHT = Rows.OWN + 4;

  /** The node's number within its type, where nodes are numbered. */
  public static final int SRC_ORDINAL = Rows.OWN + 5;

  public static final int DST_ORDINAL = Rows.OWN + 6;

  /** {@link #NEW_SRC} and {@link #NEW_DST}, each set on the first row of every numbered node. */
  public static final int INTRODUCES = Rows.OWN + 7;

  /**
   * What the same column holds once a row is a planned target: how many of its pane's nodes of the
   * {@code dst} type appeared after its time. It is 0 where negatives may be any of them.
   */
  public static final int LATER_NODES = INTRODUCES;

  static final int COLUMNS = Rows.OWN + 8;

  public static final int NEW_SRC = 1;
  public static final int NEW_DST = 2;

  /** Marks an add that reaches the planner only because it introduces a node. */
  static final int NO_TARGET = 4;

  private Edges() {}
}
