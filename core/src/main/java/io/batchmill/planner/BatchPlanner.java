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
 * Cuts the closed panes of a feed into numbered batches. It returns one batch per call, so that a
 * checkpoint can fall between any two.
 */
public final class BatchPlanner {
  private static final StoredFormat FORMAT = new StoredFormat("progress of the planner", 2);
  private static final StoredFormat PENDING_ROWS = new StoredFormat("rows of closed windows", 1);
  private static final String PROGRESS = "progress";
  private static final int HEAP_BUDGET_ROWS = 1 << 20;

  private final Feed feed;
  private final FeedSettings settings;
  private final Kernels kernels;
  private final StateStore store;
  private final Feed.PanePreparer preparer;
  private final TickBuffer<RowBlock> pending;
  private final StoredPane current;
  private final StoredPane carried;

  /** The next step of each split. */
  private Counts nextSteps = new Counts();

  private Pane.@Nullable EpochPlan epochPlan;
  private long sequenceNumber;
  private int epoch;
  private int nextBatch;
  private boolean ended;
  private long watermark = Long.MIN_VALUE;

  public BatchPlanner(Feed feed, Kernels kernels, StateStore store) {
    this.feed = feed;
    this.settings = feed.settings();
    this.kernels = kernels;
    this.store = store;
    this.preparer = feed.newPreparer(store);
    this.pending =
        new TickBuffer<>(store, PENDING_ROWS, "waiting", RowBlock::read, HEAP_BUDGET_ROWS);
    this.current = new StoredPane(store, "current");
    this.carried = new StoredPane(store, "carried");
    store
        .find(FORMAT, PROGRESS)
        .ifPresent(
            in -> {
              nextSteps = Counts.readCounts(in);
              sequenceNumber = in.getLong();
              epoch = in.getInt();
              nextBatch = in.getInt();
              ended = in.getFlag();
            });
  }

  public void add(RowBlock rows) {
    pending.add(rows.tick(), rows, rows.estimatedSize());
  }

  /** Closes the panes up to a tick. */
  public void advanceWatermark(long lastTick) {
    watermark = Math.max(watermark, lastTick);
  }

  /** The next batch, or null until another pane closes. */
  public @Nullable PlannedBatch next(Counts counts) {
    for (Pane pane = readyPane(counts); pane != null; pane = readyPane(counts)) {
      if (epochPlan == null) {
        epochPlan = pane.planEpoch(feed, kernels, epoch);
      }
      if (nextBatch < epochPlan.batches().size()) {
        Pane.BatchRows batch = epochPlan.batches().get(nextBatch++);
        String split = settings.splits().names().get(batch.split());
        long step = nextSteps.get(split);
        nextSteps.add(split, 1);
        counts.add(Counts.BATCHES, 1);
        counts.add(DiagnosticCounts.batchesOf(split), 1);
        counts.add(Counts.BATCHED, batch.rows().length);
        return new PlannedBatch(
            sequenceNumber++,
            split,
            step,
            epoch,
            batch.seed(),
            pane.rows().selectBatch(batch.rows()));
      }
      endEpoch(pane, epochPlan.leftover(), counts);
    }
    return null;
  }

  private @Nullable Pane readyPane(Counts counts) {
    while (current.get() == null && pending.hasUpTo(watermark)) {
      openPane(pending.firstTick(), counts);
    }
    if (current.get() == null
        && (watermark >= Windows.END || settings.windows().isIdleAt(watermark))) {
      current.set(carried.get());
      carried.set(null);
    }
    // After a restore, wait until the pane's watermark is sent again, because the shards apply its
    // edges only then.
    Pane pane = current.get();
    return pane != null && pane.rows().tick() <= watermark ? pane : null;
  }

  private void openPane(long tick, Counts counts) {
    RowBlock rows = RowBlock.join(pending.take(tick), RowBlock::inInputOrder);
    Table prepared = preparer.prepare(rows, counts);
    countBySplit(prepared.column(RowBlock.SPLIT), counts);
    Pane carriedPane = carried.get();
    if (carriedPane == null) {
      current.set(new Pane(rows.with(prepared), new int[0], false));
    } else if (prepared.size() > 0) {
      current.set(
          new Pane(
              rows.with(Table.concat(List.of(carriedPane.rows().table(), prepared))),
              carriedPane.ages(),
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

  private void endEpoch(Pane pane, int[] leftover, Counts counts) {
    if (settings.remainder() == FeedSettings.Remainder.CARRY) {
      carried.set(pane.carry(leftover));
    } else {
      counts.add(Counts.DROPPED, leftover.length);
    }
    epochPlan = null;
    nextBatch = 0;
    if (++epoch >= settings.epochs()) {
      epoch = 0;
      current.set(null);
    }
  }

  /** The last tick that will get no more batches, once {@link #next} has returned null. */
  public long watermark() {
    return watermark;
  }

  public boolean isWithinPane() {
    return current.get() != null;
  }

  /**
   * Estimates the rows that wait to be planned. It is 0 if the planner needs more input to go on.
   */
  public long backlog() {
    return pending.hasUpTo(watermark) ? pending.estimatedSize() : 0;
  }

  /** Returns each split's end marker. Call it after the last batch; later calls return nothing. */
  public List<Batch> end(Counts counts) {
    if (ended) {
      return List.of();
    }
    ended = true;
    counts.add(Counts.ENDED, 1);
    return settings.splits().names().stream()
        .map(split -> Batch.end(split, nextSteps.get(split)))
        .toList();
  }

  public void save() {
    pending.save();
    preparer.save();
    current.save();
    carried.save();
    store.write(
        FORMAT,
        PROGRESS,
        out ->
            out.put(nextSteps::writeCounts)
                .putLong(sequenceNumber)
                .putInt(epoch)
                .putInt(nextBatch)
                .putFlag(ended));
  }
}
