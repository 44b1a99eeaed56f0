package io.batchmill.graph;

import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;

/**
 * Names the columns of a graph feed's rows. They follow the common columns of {@link RowBlock},
 * whose group column holds the relation.
 */
public final class EdgeColumns {
  public static final int RELATION = RowBlock.GROUP;

  /** An operation of {@link EdgeUpdates}, {@link #TARGET} or {@link #FEATURES}. */
  public static final int OPERATION = RowBlock.FIRST_FEED_COLUMN;

  public static final int SRC = RowBlock.FIRST_FEED_COLUMN + 1;
  public static final int DST = RowBlock.FIRST_FEED_COLUMN + 2;
  public static final int ID = RowBlock.FIRST_FEED_COLUMN + 3;

  /** The weight, as the bits of a float. */
  public static final int WEIGHT = RowBlock.FIRST_FEED_COLUMN + 4;

  /** With dense ids, the index of the source's key in its block, until the key has an id. */
  public static final int SRC_KEY = RowBlock.FIRST_FEED_COLUMN + 5;

  public static final int DST_KEY = RowBlock.FIRST_FEED_COLUMN + 6;

  /** The last column is not used, but stored blocks have it, and are joined with new ones. */
  public static final int COLUMNS = RowBlock.FIRST_FEED_COLUMN + 8;

  /**
   * The moment of the prediction. Only feeds with tasks or features have the columns from here on.
   */
  public static final int AS_OF = COLUMNS;

  /** A label's id or value; 1 or 0 for a link. A dense label is the index of its key at first. */
  public static final int LABEL = COLUMNS + 1;

  public static final int FLAGS = COLUMNS + 2;
  static final int COLUMNS_WITH_TASKS = COLUMNS + 3;

  /**
   * The operation of a row from the input of targets. A node is both its source and destination.
   */
  public static final int TARGET = EdgeUpdates.DELETE_BY_ID + 1;

  /**
   * The operation of a row of node features. Its source is the node, its relation the node's type,
   * its id a hash that names the version, and its list is empty if it is a delete.
   */
  public static final int FEATURES = TARGET + 1;

  /** The flag of an add that has no label, and so only builds the graph. */
  static final int UNLABELLED = 1;

  /** The flags of a separate target that gave these fields. */
  public static final int GAVE_ID = 2;

  public static final int GAVE_AS_OF = 4;

  private EdgeColumns() {}

  private static boolean haveTaskColumns(Table rows) {
    return rows.columns().size() > COLUMNS;
  }

  /** Returns the moment of each target's prediction. */
  public static Column asOf(Table targets) {
    return targets.column(haveTaskColumns(targets) ? AS_OF : RowBlock.TIME);
  }

  /** Returns 1 for each link target that is a link, and 0 for each given negative. */
  public static Column linkLabels(Table targets) {
    return haveTaskColumns(targets) ? targets.column(LABEL) : Column.constant(targets.size(), 1);
  }

  public static boolean hasFlag(Table rows, int row, int flag) {
    return haveTaskColumns(rows) && (rows.column(FLAGS).get(row) & flag) != 0;
  }

  public static boolean isUpdate(long operation) {
    return operation < TARGET;
  }
}
