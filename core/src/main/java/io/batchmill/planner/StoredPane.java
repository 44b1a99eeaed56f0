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
 * A place for one pane, which is written to the store at most once, and only if a checkpoint finds
 * it there.
 */
final class StoredPane {
  private static final StoredFormat FORMAT = new StoredFormat("pane", 1);
  private static final StoredFormat ROWS = new StoredFormat("rows of a pane", 1);
  private static final int SLICE_ROWS = 1 << 16;

  private final StateStore store;
  private final String name;
  private final TickBuffer<RowBlock> slices;
  private @Nullable Pane pane;
  private boolean changed;

  StoredPane(StateStore store, String name) {
    this.store = store;
    this.name = name;
    this.slices = new TickBuffer<>(store, ROWS, name + "/rows", RowBlock::read, SLICE_ROWS);
    if (slices.hasUpTo(0)) {
      List<RowBlock> parts = new ArrayList<>();
      slices.forEach(0, parts::add);
      WireReader in = store.read(FORMAT, name);
      pane = new Pane(RowBlock.join(parts, Table::concat), Column.read(in).toInts(), in.getFlag());
    }
  }

  @Nullable Pane get() {
    return pane;
  }

  /** An empty pane is no pane. */
  void set(@Nullable Pane next) {
    pane = next == null || next.rows().table().size() == 0 ? null : next;
    changed = true;
  }

  void save() {
    Pane held = pane;
    if (changed) {
      slices.remove(0);
      if (held != null) {
        held.rows()
            .table()
            .forEachSlice(
                SLICE_ROWS, slice -> slices.add(0, held.rows().with(slice), slice.size()));
        store.write(FORMAT, name, out -> out.put(Column.of(held.ages())).putFlag(held.flush()));
      }
      slices.save();
      changed = false;
    }
  }
}
