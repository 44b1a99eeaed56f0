package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.feed.Feed;
import io.batchmill.plan.GroupBatcher;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Predicate;

/**
 * The rows of one closed pane, which the planner cuts into batches. Rows that were carried over
 * from earlier panes are numbered first, and then the pane's own in input order.
 */
sealed interface Pane permits HeapPane, MappedPane {
  long tick();

  /** The number of panes that a row has been carried over. */
  int age(int row);

  /** Whether the pane has only carried rows, which then go out even in short batches. */
  boolean carriedOnly();

  RowBlock select(int[] rows);

  /** The splits that have rows, by their index. */
  SortedMap<Integer, Split> splits(Feed feed);

  /** The rows of one split. */
  interface Split {
    /** Returns the row numbers of each batch; see {@link GroupBatcher#batches}. */
    List<int[]> batches(GroupBatcher batcher, Predicate<int[]> emitsLeftover, long seed);
  }
}
