package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.MappedTable;
import io.batchmill.columnar.Table;
import io.batchmill.input.FeedLimit;
import it.unimi.dsi.fastutil.PriorityQueue;
import it.unimi.dsi.fastutil.objects.ObjectHeapPriorityQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Puts a tick's blocks into a {@link MappedPane} in input order, by an external merge sort. It
 * works a slice at a time, so that checkpoints go on. It has no state of its own: after a restore,
 * the same blocks are sorted again.
 */
final class PaneSorter {
  private final Iterator<RowBlock> blocks;
  private final int sliceRows;
  private final MappedPane pane;
  private final PriorityQueue<Cursor> cursors = new ObjectHeapPriorityQueue<>();
  private long unmergedRows;

  PaneSorter(long tick, Iterator<RowBlock> blocks, Path folder, int sliceRows) {
    this.blocks = blocks;
    this.sliceRows = sliceRows;
    this.pane = new MappedPane(tick, folder, sliceRows);
  }

  /** The pane is complete once {@link #isDone}. The caller must close it, complete or not. */
  MappedPane pane() {
    return pane;
  }

  boolean isDone() {
    return unmergedRows == 0 && !blocks.hasNext();
  }

  /** Shows each row to {@code observer} once, in some slice. */
  void sortSlice(Consumer<Table> observer) {
    if (blocks.hasNext()) {
      observer.accept(writeRun());
    } else {
      merge();
    }
  }

  private Table writeRun() {
    List<RowBlock> slice = new ArrayList<>();
    for (long rows = 0; rows < sliceRows && blocks.hasNext(); ) {
      RowBlock block = blocks.next();
      slice.add(block);
      rows += block.table().size();
    }
    RowBlock run = RowBlock.join(slice, RowBlock::inInputOrder);
    unmergedRows += run.table().size();
    FeedLimit.WINDOW_ROWS.check(unmergedRows);
    if (run.table().size() > 0) {
      cursors.enqueue(new Cursor(cursors.size(), pane.addRun(run)));
    }
    return run.table();
  }

  private void merge() {
    long[] addresses = new long[(int) Math.min(sliceRows, unmergedRows)];
    for (int i = 0; i < addresses.length; i++) {
      Cursor first = cursors.first();
      addresses[i] = MappedPane.address(first.number, first.row);
      if (first.advance()) {
        cursors.changed();
      } else {
        cursors.dequeue();
      }
    }
    unmergedRows -= addresses.length;
    pane.addToIndex(addresses);
  }

  /** The next row of a run. Rows that are equal in time and position are always in one run. */
  private static final class Cursor implements Comparable<Cursor> {
    private final int number;
    private final MappedTable run;
    private int row = -1;
    private long time;
    private long position;

    Cursor(int number, MappedTable run) {
      this.number = number;
      this.run = run;
      advance();
    }

    /** Returns whether there is another row. */
    boolean advance() {
      if (++row == run.size()) {
        return false;
      }
      time = run.get(row, RowBlock.TIME);
      position = run.get(row, RowBlock.POSITION);
      return true;
    }

    @Override
    public int compareTo(Cursor other) {
      return time != other.time
          ? Long.compare(time, other.time)
          : Long.compare(position, other.position);
    }
  }
}
