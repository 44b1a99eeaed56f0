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
 * Keeps blocks until the dictionary has numbered their tick, then puts the ids in place of keys.
 */
public final class WindowBuffer {
  private static final StoredFormat BLOCKS = new StoredFormat("rows of open windows", 1);
  private static final StoredFormat IDS = new StoredFormat("ids of open windows", 1);

  /** Blocks are spread over this many shelves, whatever the parallelism. */
  public static final int KEY_GROUPS = 128;

  private static final int HEAP_BUDGET = 1 << 20;
  private static final int RELEASED_ROWS = 1 << 16;
  private static final int SLICE_WEIGHT = 1 << 18;

  /** However few its rows, a tick may send a message to each shard of each round. */
  private static final int TICK_WEIGHT = 1 << 10;

  private final Feed feed;
  private final Map<Integer, Shelf> shelves = new HashMap<>();
  private final List<RowBlock> joined = new ArrayList<>();
  private long joinedWeight;

  private record Shelf(TickBuffer<RowBlock> blocks, TickBuffer<BlockIds> replies) {}

  /** Takes the store of each shelf that this subtask owns. */
  public WindowBuffer(Feed feed, Map<Integer, StateStore> stores) {
    this.feed = feed;

    stores.forEach(
        (number, store) ->
            shelves.put(
                number,
                new Shelf(
                    new TickBuffer<>(store, BLOCKS, "blocks", RowBlock::read, HEAP_BUDGET),
                    new TickBuffer<>(store, IDS, "ids", BlockIds::read, HEAP_BUDGET))));
  }

  public static int keyGroupOf(long blockId) {
    return Seeds.below(Seeds.scramble(blockId), KEY_GROUPS);
  }

  public void add(RowBlock block) {
    requireNonNull(shelves.get(keyGroupOf(block.blockId())))
        .blocks()
        .add(block.tick(), block, block.weight());
    keepToBudget();
  }

  public void add(BlockIds ids) {
    requireNonNull(shelves.get(keyGroupOf(ids.blockId())))
        .replies()
        .add(ids.tick(), ids, ids.ids().length);
    keepToBudget();
  }

  /** The shelves share one budget, since a share of it for each would not hold one full block. */
  private void keepToBudget() {
    long weight = 0;
    for (Shelf shelf : shelves.values()) {
      weight += shelf.blocks().heapWeight() + shelf.replies().heapWeight();
    }
    if (weight > HEAP_BUDGET) {
      for (Shelf shelf : shelves.values()) {
        shelf.blocks().spill();
        shelf.replies().spill();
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
   * Passes on a part of the ticks up to the watermark, after which a checkpoint may follow. Small
   * blocks are joined, so that few messages follow.
   */
  public void releaseSlice(long watermark, Counts counts, Consumer<RowBlock> out) {
    long left = SLICE_WEIGHT;
    for (long tick = firstTick();
        left > 0 && tick <= watermark && tick != Long.MAX_VALUE;
        tick = firstTick()) {
      for (Shelf shelf : shelves.values()) {
        if (left > 0 && shelf.blocks().firstTick() == tick) {
          long before = shelf.blocks().weight();
          release(shelf, tick, counts, out);
          left -= before - shelf.blocks().weight();
        }
      }
      flush(out);
      left -= TICK_WEIGHT;
    }
  }

  /**
   * The watermark to pass on. One that is held back stands at the end of a window, lest it be taken
   * for idleness.
   */
  public long outputWatermark(long watermark) {
    long first = firstTick();
    return first > watermark || first == Long.MAX_VALUE
        ? watermark
        : feed.settings().windows().start(first) - 1;
  }

  private void release(Shelf shelf, long tick, Counts counts, Consumer<RowBlock> out) {
    Map<Long, BlockIds> idsOfBlock = new HashMap<>();
    shelf.replies().take(tick).forEach(ids -> idsOfBlock.put(ids.blockId(), ids));
    shelf
        .blocks()
        .forEach(
            tick,
            block -> {
              BlockIds ids = requireNonNull(idsOfBlock.get(block.blockId()), "a block has no ids");
              RowBlock resolved =
                  new RowBlock(
                      tick, feed.replaceKeysWithIds(block.table(), ids, counts), ids.dictionary());
              joined.add(resolved);
              joinedWeight += resolved.weight();
              if (joinedWeight >= RELEASED_ROWS) {
                flush(out);
              }
            });
    shelf.blocks().remove(tick);
  }

  private void flush(Consumer<RowBlock> out) {
    if (joinedWeight > 0) {
      joined.sort(Comparator.comparingLong(rows -> rows.table().column(RowBlock.POSITION).min()));
      out.accept(RowBlock.join(joined, Table::concat));
    }
    joined.clear();
    joinedWeight = 0;
  }

  private long firstTick() {
    return shelves.values().stream()
        .mapToLong(shelf -> shelf.blocks().firstTick())
        .min()
        .orElseThrow();
  }

  public void save() {
    for (Shelf shelf : shelves.values()) {
      shelf.blocks().save();
      shelf.replies().save();
    }
  }
}
