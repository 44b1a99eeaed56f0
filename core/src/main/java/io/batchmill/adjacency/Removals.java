package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.longs.Long2LongMap;

/** Says which edges a batch of updates removes, and when. */
interface Removals {
  /** Returns the time of removal of each stored edge that is removed, by its address. */
  Long2LongMap removedEdges();

  /** Returns the time at which an add among the updates is removed, or {@code Long.MAX_VALUE}. */
  long removedAt(int row);
}
