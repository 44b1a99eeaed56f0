package io.batchmill.adjacency;

import io.batchmill.columnar.Table;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Stores a shard in state as a log of the updates that it has applied, in immutable segments. An
 * incremental checkpoint thus writes only what is new however the local files are compacted, and a
 * restore replays the log. Version 1 has only sampled edge sets, and no exported columns.
 */
final class ShardChangelog {
  private static final StoredFormat MANIFEST_FORMAT = new StoredFormat("shard manifest", 1);
  private static final StoredFormat SEGMENT_FORMAT = new StoredFormat("shard segment", 2);
  static final int SEGMENT_ROWS = 1 << 15;

  /** The fixed cost of an entry, expressed in rows, so that many tiny entries get compacted too. */
  static final int ENTRY_OVERHEAD_ROWS = 32;

  private static final String MANIFEST = "manifest";

  private final StateStore store;
  private final List<Entry> unwritten = new ArrayList<>();
  private long unwrittenRows;
  private long firstSegment;
  private long nextSegment;
  private long rows;
  private long bytes;
  private long savedWindowStart = Long.MIN_VALUE;

  /**
   * The updates of one tick, or a part of the live edges after a compaction.
   *
   * @param windowStart the start of the window that the shard had reached
   * @param compacted whether these are live edges of one edge set, with duplicates already resolved
   */
  record Entry(long windowStart, boolean compacted, EdgeUpdates updates) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putLong(windowStart).putFlag(compacted).put(updates.table());
    }

    static Entry read(WireReader in) {
      return new Entry(in.getLong(), in.getFlag(), new EdgeUpdates(Table.read(in)));
    }
  }

  ShardChangelog(StateStore store) {
    this.store = store;
    store
        .find(MANIFEST_FORMAT, MANIFEST)
        .ifPresent(
            manifest -> {
              firstSegment = manifest.getLong();
              nextSegment = manifest.getLong();
              bytes = manifest.getLong();
              savedWindowStart = manifest.getLong();
            });
  }

  /** Returns the start of the window that the shard had reached when it was last saved. */
  long savedWindowStart() {
    return savedWindowStart;
  }

  void replay(Consumer<Entry> apply) {
    for (long segment = firstSegment; segment < nextSegment; segment++) {
      for (Entry entry : store.read(SEGMENT_FORMAT, name(segment)).getAll(Entry::read)) {
        rows += entry.updates().size() + ENTRY_OVERHEAD_ROWS;
        apply.accept(entry);
      }
    }
  }

  void append(Entry entry) {
    unwritten.add(entry);
    unwrittenRows += entry.updates().table().estimatedSize() + ENTRY_OVERHEAD_ROWS;
    rows += entry.updates().size() + ENTRY_OVERHEAD_ROWS;
    if (unwrittenRows >= SEGMENT_ROWS) {
      writeSegment();
    }
  }

  private void writeSegment() {
    bytes += store.write(SEGMENT_FORMAT, name(nextSegment++), out -> out.putAll(unwritten));
    unwritten.clear();
    unwrittenRows = 0;
  }

  void clear() {
    while (firstSegment < nextSegment) {
      store.remove(name(firstSegment++));
    }
    unwritten.clear();
    unwrittenRows = 0;
    rows = 0;
    bytes = 0;
  }

  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  void save(long windowStart) {
    if (!unwritten.isEmpty()) {
      writeSegment();
    }
    store.write(
        MANIFEST_FORMAT,
        MANIFEST,
        out -> out.putLong(firstSegment).putLong(nextSegment).putLong(bytes).putLong(windowStart));
  }

  private static String name(long segment) {
    return "segment/" + segment;
  }
}
