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

  /** With dense ids, the index of the source's key in its block, until the key has an id. */
  static final int SRC_KEY = RowBlock.FIRST_FEED_COLUMN + 5;

  static final int DST_KEY = RowBlock.FIRST_FEED_COLUMN + 6;

  /** The last column is not used, but stored blocks have it, and are joined with new ones. */
  public static final int COLUMNS = RowBlock.FIRST_FEED_COLUMN + 8;

  private EdgeColumns() {}
}
