package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds at most one pane. It writes the pane to the store only once, and only if the pane is still
 * there at a checkpoint.
 */
final class StoredPane {
  private static final StoredFormat FORMAT = new StoredFormat("pane", 1);
  private static final StoredFormat ROWS = new StoredFormat("rows of a pane", 1);
  private static final int SLICE_ROWS = 1 << 16;

  private final StateStore store;
  private final String name;
  private final TickBuffer<RowBlock> slices;
  private @Nullable HeapPane pane;
  private boolean changed;

  StoredPane(StateStore store, String name) {
    this.store = store;
    this.name = name;
    this.slices = new TickBuffer<>(store, ROWS, name + "/rows", RowBlock::read, SLICE_ROWS);
    if (slices.hasUpTo(0)) {
      List<RowBlock> parts = new ArrayList<>();
      slices.forEach(0, parts::add);
      WireReader in = store.read(FORMAT, name);
      pane =
          new HeapPane(RowBlock.join(parts, Table::concat), Column.read(in).toInts(), in.getFlag());
    }
  }

  @Nullable HeapPane get() {
    return pane;
  }

  /** Replaces the pane. A pane without rows is treated as null. */
  void set(@Nullable HeapPane next) {
    pane = next == null || next.rows().table().size() == 0 ? null : next;
    changed = true;
  }

  void save() {
    HeapPane current = pane;
    if (changed) {
      slices.remove(0);
      if (current != null) {
        current
            .rows()
            .table()
            .forEachSlice(
                SLICE_ROWS, slice -> slices.add(0, current.rows().with(slice), slice.size()));
        store.write(
            FORMAT, name, out -> out.put(Column.of(current.ages())).putFlag(current.carriedOnly()));
      }
      slices.save();
      changed = false;
    }
  }
}
