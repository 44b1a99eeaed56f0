package io.batchmill.adjacency;

import io.batchmill.columnar.Table;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A shard in its store: the updates that it has applied, as immutable segments. A checkpoint thus
 * writes only what is new, and a restore applies them again.
 */
final class ShardChangelog {
  private static final StoredFormat MANIFEST_FORMAT = new StoredFormat("shard manifest", 1);
  private static final StoredFormat SEGMENT_FORMAT = new StoredFormat("shard segment", 1);
  static final int SEGMENT_ROWS = 1 << 15;

  /** What an entry costs beside its rows, in rows. */
  static final int ENTRY_ROWS = 32;

  private static final String MANIFEST = "manifest";

  private final StateStore store;
  private final List<Entry> unwritten = new ArrayList<>();
  private long unwrittenRows;
  private long first;
  private long next;
  private long rows;
  private long bytes;

  /**
   * Updates, with the start of the window that the shard had reached.
   *
   * @param settled whether they are the edges of one lane, among which none replaces another
   */
  record Entry(long windowStart, boolean settled, EdgeUpdates updates) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putLong(windowStart).putFlag(settled).put(updates.table());
    }

    static Entry read(WireReader in) {
      return new Entry(in.getLong(), in.getFlag(), new EdgeUpdates(Table.read(in)));
    }
  }

  ShardChangelog(StateStore store) {
    this.store = store;
  }

  /** Passes on the stored entries, and returns the start of the window that was reached after. */
  long load(Consumer<Entry> apply) {
    Optional<WireReader> manifest = store.find(MANIFEST_FORMAT, MANIFEST);
    if (manifest.isEmpty()) {
      return Long.MIN_VALUE;
    }
    first = manifest.get().getLong();
    next = manifest.get().getLong();
    bytes = manifest.get().getLong();
    for (long segment = first; segment < next; segment++) {
      for (Entry entry : store.read(SEGMENT_FORMAT, name(segment)).getAll(Entry::read)) {
        rows += entry.updates().size() + ENTRY_ROWS;
        apply.accept(entry);
      }
    }
    return manifest.get().getLong();
  }

  void append(Entry entry) {
    unwritten.add(entry);
    unwrittenRows += entry.updates().size() + ENTRY_ROWS;
    rows += entry.updates().size() + ENTRY_ROWS;
    if (unwrittenRows >= SEGMENT_ROWS) {
      writeSegment();
    }
  }

  private void writeSegment() {
    bytes += store.write(SEGMENT_FORMAT, name(next++), out -> out.putAll(unwritten));
    unwritten.clear();
    unwrittenRows = 0;
  }

  void clear() {
    while (first < next) {
      store.remove(name(first++));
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

  long segments() {
    return next - first;
  }

  void save(long windowStart) {
    if (!unwritten.isEmpty()) {
      writeSegment();
    }
    store.write(
        MANIFEST_FORMAT,
        MANIFEST,
        out -> out.putLong(first).putLong(next).putLong(bytes).putLong(windowStart));
  }

  private static String name(long segment) {
    return "segment/" + segment;
  }
}
