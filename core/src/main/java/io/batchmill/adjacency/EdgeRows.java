package io.batchmill.adjacency;

import io.batchmill.columnar.Table;
import io.batchmill.window.Windows;

/**
 * Names the columns of stored edges. A table of them starts with a column for each {@link
 * EdgeField}, and a {@link Segment} has the same columns except for the node.
 */
final class EdgeRows {
  /** Counts an edge set's adds, if its order needs that to break ties. */
  static final int SEQUENCE = 5;

  /**
   * 0 for a live edge, and else 1 plus how long it lived. Like the next column it is relative to
   * the edge's time, so that it takes few bytes.
   */
  static final int LIFETIME = 6;

  /** For a deleted edge, how many windows after that of its time the delete arrived. */
  static final int WINDOWS_LIVED = 7;

  static final int NODE = 8;

  /** A segment's column of features, which a table has as its only list column, if at all. */
  static final int FEATURES = 9;

  private EdgeRows() {}

  /** Returns the most features that any row has. */
  static int featureCount(Table rows) {
    return rows.lists().isEmpty() ? 0 : rows.list(0).maxLength();
  }

  static long lifetime(long time, long deletedAt) {
    return 1 + Math.max(0, deletedAt - time);
  }

  static long windowsLived(Windows windows, long time, long windowOfDelete) {
    return windows.isGlobal() ? 0 : windows.number(windowOfDelete) - windows.number(time);
  }
}
