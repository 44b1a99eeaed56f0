package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.Arrays;
import java.util.List;

/**
 * Works out which versions of node features a batch of rows ends. A version is stored as an edge of
 * its node, and is removed at the time of the next one, in whichever order they arrive. A delete is
 * a version too, so that an older row which arrives after it does not undo it.
 */
public final class FeatureResolver implements Removals {
  /** The relation of a version that has features. */
  public static final int KNOWN = 0;

  /** The relation of a version that clears them. */
  public static final int CLEARED = 1;

  private final Long2LongMap removedEdges = new Long2LongOpenHashMap();
  private final long[] removedAt;
  private final long[] nextStoredAt;

  /** The rows must be in order of time. */
  FeatureResolver(EdgeUpdates rows, EdgeSetVersion stored) {
    removedAt = new long[rows.size()];
    Arrays.fill(removedAt, Long.MAX_VALUE);
    nextStoredAt = removedAt.clone();
    Long2IntMap lastRows = new Long2IntOpenHashMap(rows.size());
    lastRows.defaultReturnValue(-1);
    for (int row = 0; row < removedAt.length; row++) {
      long node = rows.nodes().get(row);
      long time = rows.field(EdgeField.TIME).get(row);
      int previousRow = lastRows.put(node, row);
      if (previousRow >= 0) {
        removedAt[previousRow] = Math.min(removedAt[previousRow], time);
      }
      NodeEdges versions = stored.edgesOf(node);
      NodeEdges earlier = versions.before(time + 1);
      if (earlier.size() < versions.size()) {
        nextStoredAt[row] = versions.get(EdgeField.TIME, versions.at(earlier.size()));
        removedAt[row] = nextStoredAt[row];
      }
      long previous = earlier.removeLast();
      if (previous != NodeEdges.NO_EDGE) {
        removedEdges.putIfAbsent(previous, time);
      }
    }
  }

  /** Features stay for ever. A delete leaves when edges do, so that its node costs nothing. */
  static Retention retention(Retention ofEdges) {
    return ofEdges.isLimited()
        ? new Retention(List.of(Retention.FOREVER, ofEdges.shortest()), Retention.FOREVER)
        : Retention.NONE;
  }

  /** Returns the address of the features that a node had just before a time, or no edge. */
  public static long versionBefore(NodeEdges versions, long time) {
    long version = versions.before(time).removeLast();
    return version != NodeEdges.NO_EDGE
            && versions.deletedAt(version) >= time
            && versions.get(EdgeField.RELATION, version) == KNOWN
        ? version
        : NodeEdges.NO_EDGE;
  }

  @Override
  public Long2LongMap removedEdges() {
    return removedEdges;
  }

  @Override
  public long removedAt(int row) {
    return removedAt[row];
  }

  /** The time of the next version that was stored before the row came, or the largest long. */
  long nextStoredAt(int row) {
    return nextStoredAt[row];
  }
}
