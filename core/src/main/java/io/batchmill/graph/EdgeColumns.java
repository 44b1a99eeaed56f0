package io.batchmill.graph;

import io.batchmill.block.RowBlock;

/**
 * Names the columns of a graph feed's rows. They follow the common columns of {@link RowBlock},
 * whose group column holds the relation.
 */
public final class EdgeColumns {
  public static final int RELATION = RowBlock.GROUP;

  /** One of the operations of {@link io.batchmill.adjacency.EdgeUpdates}. */
  public static final int OPERATION = RowBlock.FIRST_FEED_COLUMN;

  public static final int SRC = RowBlock.FIRST_FEED_COLUMN + 1;
  public static final int DST = RowBlock.FIRST_FEED_COLUMN + 2;
  public static final int ID = RowBlock.FIRST_FEED_COLUMN + 3;

  /** The weight, as the bits of a float. */
  public static final int WEIGHT = RowBlock.FIRST_FEED_COLUMN + 4;

  /**
   * The source's <i>ordinal</i>: its number within its node type, in order of first appearance. It
   * is set only if the feed has dense ids or negatives.
   */
  public static final int SRC_ORDINAL = RowBlock.FIRST_FEED_COLUMN + 5;

  public static final int DST_ORDINAL = RowBlock.FIRST_FEED_COLUMN + 6;

  /** Holds {@link #NEW_SRC} and {@link #NEW_DST} on the row in which that node first appears. */
  public static final int NEW_NODE_FLAGS = RowBlock.FIRST_FEED_COLUMN + 7;

  /**
   * Replaces the flags once a row is a planned target. It counts the known nodes of the {@code dst}
   * type that appeared after the target's time, and so may not be its negatives. It is 0 unless the
   * visibility is {@code before-target}.
   */
  public static final int LATER_NODES = NEW_NODE_FLAGS;

  static final int COLUMNS = RowBlock.FIRST_FEED_COLUMN + 8;

  public static final int NEW_SRC = 1;
  public static final int NEW_DST = 2;

  /** Flags an add that is no target, and reaches the planner only because it has a new node. */
  static final int NOT_A_TARGET = 4;

  private EdgeColumns() {}
}
