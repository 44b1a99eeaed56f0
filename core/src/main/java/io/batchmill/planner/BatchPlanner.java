package io.batchmill.planner;

import io.batchmill.batch.Batch;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.window.Windows;
import io.batchmill.wire.StoredFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the closed panes of a feed into numbered batches, one batch per call, so that a checkpoint
 * can fall between any two.
 */
public final class BatchPlanner {
  private static final StoredFormat FORMAT = new StoredFormat("progress of the planner", 2);
  private static final StoredFormat WAITING = new StoredFormat("rows of closed windows", 1);
  private static final String PROGRESS = "progress";
  private static final int HEAP_BUDGET = 1 << 20;

  private final Feed feed;
  private final FeedSettings settings;
  private final Kernels kernels;
  private final StateStore store;
  private final Feed.PanePreparer preparer;
  private final TickBuffer<RowBlock> waiting;
  private final StoredPane current;
  private final StoredPane carried;

  /** The next step of each split. */
  private Counts steps = new Counts();

  private Pane.@Nullable EpochPlan pass;
  private long sequenceNumber;
  private int epoch;
  private int cursor;
  private boolean ended;
  private long watermark = Long.MIN_VALUE;

  public BatchPlanner(Feed feed, Kernels kernels, StateStore store) {
    this.feed = feed;
    this.settings = feed.settings();
    this.kernels = kernels;
    this.store = store;
    this.preparer = feed.newPreparer(store);
    this.waiting = new TickBuffer<>(store, WAITING, "waiting", RowBlock::read, HEAP_BUDGET);
    this.current = new StoredPane(store, "current");
    this.carried = new StoredPane(store, "carried");
    store
        .find(FORMAT, PROGRESS)
        .ifPresent(
            in -> {
              steps = Counts.readCounts(in);
              sequenceNumber = in.getLong();
              epoch = in.getInt();
              cursor = in.getInt();
              ended = in.getFlag();
            });
  }

  public void add(RowBlock rows) {
    waiting.add(rows.tick(), rows, rows.weight());
  }

  /** Closes the panes up to a tick. */
  public void advanceWatermark(long lastTick) {
    watermark = Math.max(watermark, lastTick);
  }

  /** The next batch, or null until another pane closes. */
  public @Nullable PlannedBatch next(Counts counts) {
    for (Pane pane = duePane(counts); pane != null; pane = duePane(counts)) {
      if (pass == null) {
        pass = pane.pass(feed, kernels, epoch);
      }
      if (cursor < pass.cuts().size()) {
        Pane.Cut cut = pass.cuts().get(cursor++);
        String split = settings.splits().names().get(cut.split());
        long step = steps.get(split);
        steps.add(split, 1);
        counts.add(Counts.BATCHES, 1);
        counts.add(DiagnosticCounts.batchesOf(split), 1);
        counts.add(Counts.BATCHED, cut.rows().length);
        return new PlannedBatch(
            sequenceNumber++, split, step, epoch, cut.key(), pane.rows().selectBatch(cut.rows()));
      }
      endPass(pane, pass.leftover(), counts);
    }
    return null;
  }

  private @Nullable Pane duePane(Counts counts) {
    while (current.get() == null && waiting.hasUpTo(watermark)) {
      open(waiting.firstTick(), counts);
    }
    if (current.get() == null
        && (watermark >= Windows.END || settings.windows().isIdleAt(watermark))) {
      current.set(carried.get());
      carried.set(null);
    }
    // After a restore, later stages have a pane's edges only once its watermark has come again.
    Pane pane = current.get();
    return pane != null && pane.rows().tick() <= watermark ? pane : null;
  }

  private void open(long tick, Counts counts) {
    RowBlock rows = RowBlock.join(waiting.take(tick), RowBlock::inInputOrder);
    Table prepared = preparer.prepare(rows, counts);
    countBySplit(prepared.column(RowBlock.SPLIT), counts);
    Pane before = carried.get();
    if (before == null) {
      current.set(new Pane(rows.with(prepared), new int[0], false));
    } else if (prepared.size() > 0) {
      current.set(
          new Pane(
              rows.with(Table.concat(List.of(before.rows().table(), prepared))),
              before.ages(),
              false));
      carried.set(null);
    }
  }

  private void countBySplit(Column splits, Counts counts) {
    long[] rows = new long[settings.splits().names().size()];
    for (int row = 0; row < splits.size(); row++) {
      rows[splits.getInt(row)]++;
    }
    for (int split = 0; split < rows.length; split++) {
      counts.add(DiagnosticCounts.rowsOf(settings.splits().names().get(split)), rows[split]);
    }
  }

  private void endPass(Pane pane, int[] leftover, Counts counts) {
    if (settings.remainder() == FeedSettings.Remainder.CARRY) {
      carried.set(pane.carry(leftover));
    } else {
      counts.add(Counts.DROPPED, leftover.length);
    }
    pass = null;
    cursor = 0;
    if (++epoch >= settings.epochs()) {
      epoch = 0;
      current.set(null);
    }
  }

  /** The last tick that will get no more batches, once {@link #next} has run dry. */
  public long watermark() {
    return watermark;
  }

  public boolean isWithinPane() {
    return current.get() != null;
  }

  /** About how many rows are waiting for their turn; 0 if it needs more input to go on. */
  public long backlog() {
    return waiting.hasUpTo(watermark) ? waiting.weight() : 0;
  }

  /** The end markers, the first time that it is called after the last batch; none after that. */
  public List<Batch> end(Counts counts) {
    if (ended) {
      return List.of();
    }
    ended = true;
    counts.add(Counts.ENDED, 1);
    return settings.splits().names().stream()
        .map(split -> Batch.end(split, steps.get(split)))
        .toList();
  }

  public void save() {
    waiting.save();
    preparer.save();
    current.save();
    carried.save();
    store.write(
        FORMAT,
        PROGRESS,
        out ->
            out.put(steps::writeCounts)
                .putLong(sequenceNumber)
                .putInt(epoch)
                .putInt(cursor)
                .putFlag(ended));
  }
}
