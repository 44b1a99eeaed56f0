package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMaps;

/** One immutable version of a shard: a version of each of its edge sets, by number. */
record ShardVersion(Int2ObjectMap<EdgeSetVersion> edgeSets) {
  static final ShardVersion EMPTY = new ShardVersion(Int2ObjectMaps.emptyMap());

  EdgeSetVersion edgeSet(int number) {
    return edgeSets.getOrDefault(number, EdgeSetVersion.EMPTY);
  }
}
