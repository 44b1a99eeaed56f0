package io.batchmill.sampling;

import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.NodeList;
import io.batchmill.batch.Batch;
import io.batchmill.counts.Counts;
import io.batchmill.planner.PlannedBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps planned batches until their tick is published, and then has a {@link Sampler} make them. It
 * takes the place of all {@link ShardServer}s where one {@link GraphWriter} has every shard, and
 * runs on that writer's thread.
 */
public final class SamplingQueue {
  private final Sampler sampler;
  private final SharedSnapshots snapshots;
  private final NodeList nodes;
  private final Consumer<Batch> out;
  private final Consumer<Counts> countsOut;

  /** In the planner's order, which is that of the ticks. */
  private final Queue<PlannedBatch> waiting = new ArrayDeque<>();

  private long publishedTick = Long.MIN_VALUE;
  private long batchWatermark = Long.MIN_VALUE;
  private @Nullable GraphView view;

  public SamplingQueue(
      Sampler sampler,
      SharedSnapshots snapshots,
      NodeList nodes,
      Consumer<Batch> out,
      Consumer<Counts> countsOut) {
    this.sampler = sampler;
    this.snapshots = snapshots;
    this.nodes = nodes;
    this.out = out;
    this.countsOut = countsOut;
  }

  public void add(PlannedBatch planned) {
    waiting.add(planned);
    if (!canWaitForMore()) {
      advance();
    }
  }

  /** Whether batches wait for others to share a call of the device, until {@link #advance}. */
  public boolean canWaitForMore() {
    return !waiting.isEmpty() && waiting.size() < sampler.batchesPerCall();
  }

  /**
   * Follows the writer. The list of nodes has only one version, so a tick's batches are made before
   * the writer goes on to the next.
   */
  public void onProgress(GraphProgress progress) {
    if (progress.published()) {
      publishedTick = progress.tick();
      view = null;
      advance();
    } else {
      nodes.apply(progress.nodes());
    }
  }

  /** Records that all batches up to this tick have been added. Call it before the writer's. */
  public void onBatchWatermark(long tick) {
    batchWatermark = tick;
    advance();
  }

  /** Makes the batches whose tick is published. */
  public void advance() {
    while (!waiting.isEmpty() && waiting.element().rows().tick() <= publishedTick) {
      long tick = waiting.element().rows().tick();
      List<PlannedBatch> due = new ArrayList<>();
      while (due.size() < sampler.batchesPerCall()
          && !waiting.isEmpty()
          && waiting.element().rows().tick() == tick) {
        due.add(waiting.remove());
      }
      Counts counts = new Counts();
      try (GraphSnapshot snapshot = snapshots.share(tick)) {
        view = view == null ? new GraphView(snapshot, nodes) : view.with(snapshot);
        sampler.sample(
            due,
            view,
            counts,
            batch -> {
              counts.add(Counts.BATCH_BYTES, batch.bytes().length);
              out.accept(batch);
            });
      }
      countsOut.accept(counts);
    }
    snapshots.releaseUpTo(outputWatermark());
  }

  /** Returns the last tick whose batches have all been made. */
  public long outputWatermark() {
    return waiting.isEmpty()
        ? batchWatermark
        : Math.min(batchWatermark, waiting.element().rows().tick() - 1);
  }

  /**
   * Throws unless every batch has been made. That holds at an aligned checkpoint barrier, because
   * the updates that a batch needs are sent before it, so the queue needs no state.
   */
  public void checkEmpty() {
    if (!waiting.isEmpty()) {
      throw new IllegalStateException(
          "a checkpoint found batches waiting for their graph; checkpoints must be aligned and exactly-once");
    }
  }
}
