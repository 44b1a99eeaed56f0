package io.batchmill.sampling;

import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.NodeChanges;
import io.batchmill.window.Windows;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Applies ticks to one subtask's {@link GraphStore}, and publishes a snapshot for each tick that
 * may get batches. It never goes beyond the tick that the planner is at, so a checkpoint needs only
 * the latest version of the graph.
 */
public final class GraphWriter {
  private final GraphStore store;
  private final SharedSnapshots snapshots;
  private final int subtask;
  private final Consumer<GraphProgress> progress;

  /** The ticks that the planner has been at, and whose snapshots are yet to be published. */
  private final Queue<Long> wantedTicks = new ArrayDeque<>();

  private long updateWatermark = Long.MIN_VALUE;
  private long plannerTick = Long.MIN_VALUE;
  private long publishedTick = Long.MIN_VALUE;
  private boolean hasSentNodes;

  public GraphWriter(
      GraphStore store, SharedSnapshots snapshots, int subtask, Consumer<GraphProgress> progress) {
    this.store = store;
    this.snapshots = snapshots;
    this.subtask = subtask;
    this.progress = progress;
  }

  /** Records that all updates up to this tick have been added to the store. */
  public void onUpdateWatermark(long tick) {
    updateWatermark = tick;
    advance();
  }

  /** Records that the planner has emitted all batches up to this tick. */
  public void onBatchWatermark(long tick) {
    if (tick >= Windows.END) {
      plannerTick = Windows.END;
    } else if (tick >= plannerTick) {
      plannerTick = tick + 1;
      wantedTicks.add(plannerTick);
    }
    advance();
  }

  private void advance() {
    if (updateWatermark == Long.MIN_VALUE || plannerTick == Long.MIN_VALUE) {
      return;
    }
    if (!hasSentNodes) {
      // The lists of nodes are not checkpointed, so they start from what the shards have.
      hasSentNodes = true;
      store.forEachNode(changesOf(Long.MIN_VALUE));
    }
    while (!wantedTicks.isEmpty() && wantedTicks.element() <= updateWatermark) {
      publishedTick = wantedTicks.remove();
      store.advanceTo(publishedTick, changesOf(publishedTick));
      snapshots.publish(publishedTick, store.snapshot());
      progress.accept(new GraphProgress(subtask, publishedTick, true, NodeChanges.NONE));
    }
    long nextTick = wantedTicks.isEmpty() ? plannerTick : wantedTicks.element();
    if (nextTick > publishedTick) {
      store.applyUpTo(updateWatermark, changesOf(nextTick));
    }
  }

  private Consumer<NodeChanges> changesOf(long tick) {
    return nodes -> progress.accept(new GraphProgress(subtask, tick, false, nodes));
  }

  /** Speeds up the remaining batches of the present tick, if its segments are read often. */
  public void compactForReads() {
    if (publishedTick == plannerTick && store.compactForReads()) {
      snapshots.publish(publishedTick, store.snapshot());
    }
  }
}
