package io.batchmill.migration;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.columnar.Table;
import io.batchmill.graph.GraphSchema;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import java.util.Collection;

/**
 * Finds how many dense ids of each type had appeared, from the log of {@link ReleasedLinks}. Dense
 * ids have no gaps, so every id below one in the log has appeared too.
 *
 * <p>It reads the log's entries and not the live links, because a node whose links are all deleted
 * is still a negative unless nodes expire.
 */
final class ReleasedNodeCounts {
  private static final StoredFormat MANIFEST = new StoredFormat("shard manifest", 1);
  private static final StoredFormat SEGMENT = new StoredFormat("shard segment", 1);

  private ReleasedNodeCounts() {}

  static long[] of(GraphSchema schema, Collection<StateStore> stores) {
    long[] counts = new long[schema.nodeTypes().size()];
    for (StateStore store : stores) {
      store
          .find(MANIFEST, "manifest")
          .ifPresent(
              manifest -> {
                long first = manifest.getLong();
                long end = manifest.getLong();
                for (long segment = first; segment < end; segment++) {
                  store
                      .read(SEGMENT, "segment/" + segment)
                      .getAll(ReleasedNodeCounts::readEntry)
                      .forEach(links -> count(schema, links, counts));
                }
              });
    }
    return counts;
  }

  /** Skips the entry's window and whether it is compacted. */
  private static EdgeUpdates readEntry(WireReader in) {
    in.getLong();
    in.getFlag();
    return new EdgeUpdates(Table.read(in));
  }

  private static void count(GraphSchema schema, EdgeUpdates links, long[] counts) {
    for (int row = 0; row < links.size(); row++) {
      int relation = links.edgeSets().getInt(row);
      int src = schema.srcType(relation);
      int dst = schema.dstType(relation);
      counts[src] = Math.max(counts[src], links.nodes().get(row) + 1);
      counts[dst] = Math.max(counts[dst], links.field(EdgeField.NEIGHBOUR).get(row) + 1);
    }
  }
}
