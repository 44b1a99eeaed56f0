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
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the closed panes of a feed into numbered batches. It returns one batch per call, so that a
 * checkpoint can fall between any two.
 *
 * <p>A large pane is sorted into local files, unless the feed prepares, carries or has lists. Its
 * blocks then stay among the waiting ones until its last batch, so the files are only a cache.
 */
public final class BatchPlanner implements AutoCloseable {
  private static final StoredFormat FORMAT = new StoredFormat("progress of the planner", 3);
  private static final StoredFormat PENDING_ROWS = new StoredFormat("rows of closed windows", 1);
  private static final String PROGRESS = "progress";
  private static final int HEAP_BUDGET_ROWS = 1 << 20;
  private static final int MAX_HEAP_PANE_ROWS = 1 << 21;

  private final Feed feed;
  private final FeedSettings settings;
  private final Kernels kernels;
  private final StateStore store;
  private final Feed.PanePreparer preparer;
  private final TickBuffer<RowBlock> pending;
  private final StoredPane current;
  private final StoredPane carried;
  private final Path localFolder;
  private final int maxHeapPaneRows;

  /** The next step of each split. */
  private Counts nextSteps = new Counts();

  /** Holds the first waiting tick if that is closed and large. */
  private @Nullable PaneSorter sorter;

  /** What the sorter's tick adds to the size of the waiting blocks. */
  private long sorterSize;

  /** The counts of the sorter's rows, which are reported only once, when its pane opens. */
  private Counts sorterCounts = new Counts();

  /** Whether the open pane is the first waiting tick, and not {@link #current}. */
  private boolean mappedPaneIsOpen;

  private @Nullable EpochPlan epochPlan;
  private long sequenceNumber;
  private int epoch;
  private int nextBatch;
  private boolean ended;
  private long watermark = Long.MIN_VALUE;

  /** Sorts large panes in the JVM's temporary folder. */
  public BatchPlanner(Feed feed, Kernels kernels, StateStore store) {
    this(feed, kernels, store, Path.of(System.getProperty("java.io.tmpdir")));
  }

  public BatchPlanner(Feed feed, Kernels kernels, StateStore store, Path localFolder) {
    this(feed, kernels, store, localFolder, MAX_HEAP_PANE_ROWS);
  }

  BatchPlanner(
      Feed feed, Kernels kernels, StateStore store, Path localFolder, int maxHeapPaneRows) {
    this.localFolder = localFolder;
    this.maxHeapPaneRows = maxHeapPaneRows;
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
              mappedPaneIsOpen = in.version() >= 3 && in.getFlag();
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
    while (prepareSlice(counts)) {}
    if (epochPlan == null) {
      return null;
    }
    EpochPlan.BatchRows batch = epochPlan.batch(nextBatch++);
    long step = nextSteps.get(batch.split());
    nextSteps.add(batch.split(), 1);
    counts.add(Counts.BATCHES, 1);
    counts.add(DiagnosticCounts.batchesOf(batch.split()), 1);
    counts.add(Counts.BATCHED, batch.rows().table().size());
    return new PlannedBatch(
        sequenceNumber++, batch.split(), step, epoch, batch.seed(), batch.rows());
  }

  /**
   * Does a bounded part of the work that comes before the next batch, and returns whether more is
   * left. A checkpoint can fall between two calls, whereas {@link #next} does it all at once.
   */
  public boolean prepareSlice(Counts counts) {
    for (Pane pane = readyPane(counts); pane != null; pane = readyPane(counts)) {
      if (epochPlan == null) {
        epochPlan = new EpochPlan(pane, feed, kernels, epoch);
      }
      if (nextBatch < epochPlan.size()) {
        return false;
      }
      endEpoch(pane, epochPlan.leftover(), counts);
    }
    return sorter != null;
  }

  private @Nullable Pane readyPane(Counts counts) {
    while (current.get() == null && sorter == null && pending.hasUpTo(watermark)) {
      long tick = pending.firstTick();
      if (mappedPaneIsOpen || belongsOnDisk(tick)) {
        startSorting(tick);
      } else {
        openHeapPane(tick, counts);
      }
    }
    if (sorter != null) {
      return sortSlice(sorter, counts);
    }
    if (current.get() == null
        && (watermark >= Windows.END || settings.windows().isIdleAt(watermark))) {
      current.set(carried.get());
      carried.set(null);
    }
    // After a restore, wait until the pane's watermark is sent again, because the shards apply its
    // edges only then.
    Pane pane = current.get();
    return pane != null && pane.tick() <= watermark ? pane : null;
  }

  private boolean belongsOnDisk(long tick) {
    return preparer.equals(Feed.PanePreparer.NONE)
        && !feed.batchesHaveLists()
        && settings.remainder() != FeedSettings.Remainder.CARRY
        && pending.estimatedSizeOf(tick) > maxHeapPaneRows;
  }

  private void startSorting(long tick) {
    sorter = new PaneSorter(tick, pending.iterator(tick), localFolder, maxHeapPaneRows);
    sorterSize = pending.estimatedSizeOf(tick);
    sorterCounts = new Counts();
  }

  /** Returns the pane once it is sorted. */
  private @Nullable Pane sortSlice(PaneSorter sorter, Counts counts) {
    if (!sorter.isDone()) {
      sorter.sortSlice(rows -> countBySplit(rows.column(RowBlock.SPLIT), sorterCounts));
      return null;
    }
    if (!mappedPaneIsOpen) {
      sorterCounts.byName().forEach(counts::add);
      mappedPaneIsOpen = true;
    }
    return sorter.pane();
  }

  private void openHeapPane(long tick, Counts counts) {
    RowBlock rows = RowBlock.join(pending.take(tick), RowBlock::inInputOrder);
    Table prepared = preparer.prepare(rows, counts);
    countBySplit(prepared.column(RowBlock.SPLIT), counts);
    HeapPane carriedPane = carried.get();
    if (carriedPane == null) {
      current.set(new HeapPane(rows.with(prepared), new int[0], false));
    } else if (prepared.size() > 0) {
      current.set(carriedPane.followedBy(rows.with(prepared)));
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
      carried.set(HeapPane.carry(pane, leftover));
    } else {
      counts.add(Counts.DROPPED, leftover.length);
    }
    epochPlan = null;
    nextBatch = 0;
    if (++epoch < settings.epochs()) {
      return;
    }
    epoch = 0;
    if (mappedPaneIsOpen) {
      mappedPaneIsOpen = false;
      pending.remove(pane.tick());
      close();
    } else {
      current.set(null);
    }
  }

  /** The last tick that will get no more batches, once {@link #next} has returned null. */
  public long watermark() {
    return watermark;
  }

  public boolean isWithinPane() {
    return current.get() != null || mappedPaneIsOpen;
  }

  /**
   * Estimates the rows that wait to be planned. It is 0 if the planner needs more input to go on.
   */
  public long backlog() {
    return pending.hasUpTo(watermark) ? pending.estimatedSize() - sorterSize : 0;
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
                .putFlag(ended)
                .putFlag(mappedPaneIsOpen));
  }

  /** Frees the local files. */
  @Override
  public void close() {
    if (sorter != null) {
      sorter.pane().close();
      sorter = null;
      sorterSize = 0;
    }
  }
}
