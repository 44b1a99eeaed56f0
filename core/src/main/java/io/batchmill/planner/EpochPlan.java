package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.plan.GroupBatcher;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The batches of one epoch of a pane, split after split. The same pane always gives the same plan,
 * so a checkpoint stores only how far the planner has got in it.
 */
final class EpochPlan {
  private static final int MAX_CARRY_AGE = 10;

  record BatchRows(String split, long seed, RowBlock rows) {}

  private record SplitPlan(String name, long batchSeed, List<int[]> batches) {}

  private final Pane pane;
  private final FeedSettings settings;
  private final List<SplitPlan> splits = new ArrayList<>();
  private final IntArrayList leftover = new IntArrayList();
  private final int size;

  EpochPlan(Pane pane, Feed feed, Kernels kernels, int epoch) {
    this.pane = pane;
    this.settings = feed.settings();
    GroupBatcher batcher = new GroupBatcher(kernels, settings.shuffle());
    long epochSeed = Seeds.derive(settings.paneSeed(pane.tick()), pane.carriedOnly() ? -1 : epoch);
    pane.splits(feed)
        .forEach(
            (split, rows) -> {
              if (epoch == 0 || split == settings.splits().train()) {
                String name = settings.splits().names().get(split);
                long seed = Seeds.derive(epochSeed, name);
                splits.add(
                    new SplitPlan(
                        name,
                        Seeds.derive(seed, "batch"),
                        rows.batches(batcher, this::emitOrLeaveOver, seed)));
              }
            });
    this.size = splits.stream().mapToInt(split -> split.batches().size()).sum();
  }

  /** Returns whether a group's remainder is emitted. */
  private boolean emitOrLeaveOver(int[] remainder) {
    boolean emitted =
        switch (settings.remainder()) {
          case EMIT -> true;
          case DROP -> false;
          case CARRY ->
              pane.carriedOnly()
                  || Arrays.stream(remainder).anyMatch(row -> pane.age(row) >= MAX_CARRY_AGE);
        };
    if (!emitted) {
      leftover.addElements(leftover.size(), remainder);
    }
    return emitted;
  }

  /** The number of batches. */
  int size() {
    return size;
  }

  BatchRows batch(int number) {
    int index = number;
    for (SplitPlan split : splits) {
      if (index < split.batches().size()) {
        RowBlock rows = pane.select(split.batches().get(index));
        return new BatchRows(split.name(), Seeds.derive(split.batchSeed(), index), rows.asBatch());
      }
      index -= split.batches().size();
    }
    throw new IndexOutOfBoundsException(number);
  }

  /** The rows that are in no batch, ascending. */
  int[] leftover() {
    return leftover.intStream().sorted().toArray();
  }
}
