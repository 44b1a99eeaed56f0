package io.batchmill.window;

import static java.util.Objects.requireNonNull;

import io.batchmill.dictionary.Ids;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Tally;
import io.batchmill.random.Seeds;
import io.batchmill.state.Store;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps blocks until the dictionary has numbered their tick, then puts the ids in place of keys.
 */
public final class Holding {
  private static final StoredFormat BLOCKS = new StoredFormat("rows of open windows", 1);
  private static final StoredFormat IDS = new StoredFormat("ids of open windows", 1);

  /** Blocks are spread over this many shelves, whatever the parallelism. */
  public static final int SHELVES = 128;

  private static final int HEAP_BUDGET = 1 << 20;
  private static final int RELEASED_ROWS = 1 << 16;
  private static final int SLICE_WEIGHT = 1 << 18;

  /** However few its rows, a tick may send a message to each shard of each round. */
  private static final int TICK_WEIGHT = 1 << 10;

  private final Feed feed;
  private final Map<Integer, Shelf> shelves = new HashMap<>();
  private final List<Rows> joined = new ArrayList<>();
  private long joinedWeight;

  private record Shelf(TickBuffer<Rows> blocks, TickBuffer<Ids> replies) {}

  /** Takes the store of each shelf that this subtask owns. */
  public Holding(Feed feed, Map<Integer, Store> stores) {
    this.feed = feed;

    stores.forEach(
        (number, store) ->
            shelves.put(
                number,
                new Shelf(
                    new TickBuffer<>(store, BLOCKS, "blocks", Rows::read, HEAP_BUDGET),
                    new TickBuffer<>(store, IDS, "ids", Ids::read, HEAP_BUDGET))));
  }

  public static int shelf(long blockId) {
    return Seeds.below(Seeds.scramble(blockId), SHELVES);
  }

  public void add(Rows block) {
    requireNonNull(shelves.get(shelf(block.blockId())))
        .blocks()
        .add(block.tick(), block, block.weight());
    keepToBudget();
  }

  public void add(Ids ids) {
    requireNonNull(shelves.get(shelf(ids.block())))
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
  public void release(long watermark, Tally tally, Consumer<Rows> out) {
    while (progress(watermark) < watermark) {
      releaseSlice(watermark, tally, out);
    }
  }

  /**
   * Passes on a part of the ticks up to the watermark, after which a checkpoint may follow. Small
   * blocks are joined, so that few messages follow.
   */
  public void releaseSlice(long watermark, Tally tally, Consumer<Rows> out) {
    long left = SLICE_WEIGHT;
    for (long tick = firstTick();
        left > 0 && tick <= watermark && tick != Long.MAX_VALUE;
        tick = firstTick()) {
      for (Shelf shelf : shelves.values()) {
        if (left > 0 && shelf.blocks().firstTick() == tick) {
          long before = shelf.blocks().weight();
          release(shelf, tick, tally, out);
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
  public long progress(long watermark) {
    long first = firstTick();
    return first > watermark || first == Long.MAX_VALUE
        ? watermark
        : feed.settings().windows().start(first) - 1;
  }

  private void release(Shelf shelf, long tick, Tally tally, Consumer<Rows> out) {
    Map<Long, Ids> idsOfBlock = new HashMap<>();
    shelf.replies().take(tick).forEach(ids -> idsOfBlock.put(ids.block(), ids));
    shelf
        .blocks()
        .forEach(
            tick,
            block -> {
              Ids ids = requireNonNull(idsOfBlock.get(block.blockId()), "a block has no ids");
              Rows resolved =
                  new Rows(tick, feed.resolve(block.table(), ids, tally), ids.excerpt());
              joined.add(resolved);
              joinedWeight += resolved.weight();
              if (joinedWeight >= RELEASED_ROWS) {
                flush(out);
              }
            });
    shelf.blocks().remove(tick);
  }

  private void flush(Consumer<Rows> out) {
    if (joinedWeight > 0) {
      joined.sort(Comparator.comparingLong(rows -> rows.table().column(Rows.POSITION).min()));
      out.accept(Rows.join(joined, Table::concat));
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
