package io.batchmill.graph;

import io.batchmill.block.RowBlock;

/**
 * The columns of a graph feed's rows, after those of {@link RowBlock}, whose group is the relation.
 */
public final class EdgeColumns {
  public static final int RELATION = RowBlock.GROUP;

  /** One of the operations of {@link Updates}. */
  public static final int OPERATION = RowBlock.FIRST_FEED_COLUMN;

  public static final int SRC = RowBlock.FIRST_FEED_COLUMN + 1;
  public static final int DST = RowBlock.FIRST_FEED_COLUMN + 2;
  public static final int ID = RowBlock.FIRST_FEED_COLUMN + 3;

  /** The bits of a float. */
  public static final int WEIGHT = RowBlock.FIRST_FEED_COLUMN + 4;

  /** The node's number within its type, where nodes are numbered. */
  public static final int SRC_ORDINAL = RowBlock.FIRST_FEED_COLUMN + 5;

  public static final int DST_ORDINAL = RowBlock.FIRST_FEED_COLUMN + 6;

  /** {@link #NEW_SRC} and {@link #NEW_DST}, each set on the first row of every numbered node. */
  public static final int INTRODUCES = RowBlock.FIRST_FEED_COLUMN + 7;

  /**
   * What the same column holds once a row is a planned target: how many of its pane's nodes of the
   * {@code dst} type appeared after its time. It is 0 where negatives may be any of them.
   */
  public static final int LATER_NODES = INTRODUCES;

  static final int COLUMNS = RowBlock.FIRST_FEED_COLUMN + 8;

  public static final int NEW_SRC = 1;
  public static final int NEW_DST = 2;

  /** Marks an add that reaches the planner only because it introduces a node. */
  static final int NO_TARGET = 4;

  private EdgeColumns() {}
}
