package io.batchmill.ingest;

import static java.util.Objects.requireNonNull;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.feed.Feed;
import io.batchmill.random.Seeds;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Buffers the blocks of open windows. When the dictionary has assigned the ids of a tick, it
 * replaces the keys in that tick's blocks with their ids and passes the blocks on.
 */
public final class WindowBuffer {
  private static final StoredFormat BLOCKS = new StoredFormat("rows of open windows", 1);
  private static final StoredFormat IDS = new StoredFormat("ids of open windows", 2);

  /** Blocks are spread over this many of Flink's key groups, whatever the parallelism. */
  public static final int KEY_GROUPS = 128;

  private static final int HEAP_BUDGET_ROWS = 1 << 20;
  private static final int MERGED_BLOCK_SIZE = 1 << 16;
  private static final int SLICE_SIZE = 1 << 18;

  /**
   * The fixed cost of a tick: even a small one may send a message to each shard of each sampling
   * step.
   */
  private static final int TICK_SIZE = 1 << 10;

  private final Feed feed;
  private final Map<Integer, KeyGroup> keyGroups = new HashMap<>();
  private final List<RowBlock> toMerge = new ArrayList<>();
  private long toMergeSize;

  private record KeyGroup(TickBuffer<RowBlock> blocks, TickBuffer<BlockIds> replies) {}

  /** Takes the store of each key group that this subtask owns. */
  public WindowBuffer(Feed feed, Map<Integer, StateStore> stores) {
    this.feed = feed;

    stores.forEach(
        (number, store) ->
            keyGroups.put(
                number,
                new KeyGroup(
                    new TickBuffer<>(store, BLOCKS, "blocks", RowBlock::read, HEAP_BUDGET_ROWS),
                    new TickBuffer<>(store, IDS, "ids", BlockIds::read, HEAP_BUDGET_ROWS))));
  }

  public static int keyGroupOf(long blockId) {
    return Seeds.below(Seeds.scramble(blockId), KEY_GROUPS);
  }

  public void add(RowBlock block) {
    requireNonNull(keyGroups.get(keyGroupOf(block.blockId())))
        .blocks()
        .add(block.tick(), block, block.estimatedSize());
    spillIfOverBudget();
  }

  public void add(BlockIds ids) {
    requireNonNull(keyGroups.get(keyGroupOf(ids.blockId())))
        .replies()
        .add(ids.tick(), ids, ids.ids().length);
    spillIfOverBudget();
  }

  /** The key groups share one budget, because an equal part of it would not hold one full block. */
  private void spillIfOverBudget() {
    long size = 0;
    for (KeyGroup keyGroup : keyGroups.values()) {
      size += keyGroup.blocks().heapSize() + keyGroup.replies().heapSize();
    }
    if (size > HEAP_BUDGET_ROWS) {
      for (KeyGroup keyGroup : keyGroups.values()) {
        keyGroup.blocks().spill();
        keyGroup.replies().spill();
      }
    }
  }

  /** Passes on the ticks up to the watermark. */
  public void release(long watermark, Counts counts, Consumer<RowBlock> out) {
    while (outputWatermark(watermark) < watermark) {
      releaseSlice(watermark, counts, out);
    }
  }

  /**
   * Passes on a bounded part of the ticks up to the watermark, so that a checkpoint need not wait
   * for all of them. Small blocks are merged, to send fewer messages.
   */
  public void releaseSlice(long watermark, Counts counts, Consumer<RowBlock> out) {
    long remainingSize = SLICE_SIZE;
    for (long tick = firstTick();
        remainingSize > 0 && tick <= watermark && tick != Long.MAX_VALUE;
        tick = firstTick()) {
      for (KeyGroup keyGroup : keyGroups.values()) {
        if (remainingSize > 0 && keyGroup.blocks().firstTick() == tick) {
          long before = keyGroup.blocks().estimatedSize();
          release(keyGroup, tick, counts, out);
          remainingSize -= before - keyGroup.blocks().estimatedSize();
        }
      }
      flush(out);
      remainingSize -= TICK_SIZE;
    }
  }

  /**
   * The watermark to pass on, given the blocks that are still buffered. If it is held back, it is
   * rounded down to the end of a window, because any other value would signal idleness.
   */
  public long outputWatermark(long watermark) {
    long first = firstTick();
    return first > watermark || first == Long.MAX_VALUE
        ? watermark
        : feed.settings().windows().start(first) - 1;
  }

  private void release(KeyGroup keyGroup, long tick, Counts counts, Consumer<RowBlock> out) {
    Map<Long, BlockIds> idsOfBlock = new HashMap<>();
    keyGroup.replies().take(tick).forEach(ids -> idsOfBlock.put(ids.blockId(), ids));
    keyGroup
        .blocks()
        .forEach(
            tick,
            block -> {
              BlockIds ids = requireNonNull(idsOfBlock.get(block.blockId()), "a block has no ids");
              RowBlock resolved =
                  new RowBlock(
                      tick, feed.replaceKeysWithIds(block.table(), ids, counts), ids.dictionary());
              toMerge.add(resolved);
              toMergeSize += resolved.estimatedSize();
              if (toMergeSize >= MERGED_BLOCK_SIZE) {
                flush(out);
              }
            });
    keyGroup.blocks().remove(tick);
  }

  private void flush(Consumer<RowBlock> out) {
    if (toMergeSize > 0) {
      toMerge.sort(Comparator.comparingLong(rows -> rows.table().column(RowBlock.POSITION).min()));
      out.accept(RowBlock.join(toMerge, Table::concat));
    }
    toMerge.clear();
    toMergeSize = 0;
  }

  private long firstTick() {
    return keyGroups.values().stream()
        .mapToLong(keyGroup -> keyGroup.blocks().firstTick())
        .min()
        .orElseThrow();
  }

  public void save() {
    for (KeyGroup keyGroup : keyGroups.values()) {
      keyGroup.blocks().save();
      keyGroup.replies().save();
    }
  }
}
