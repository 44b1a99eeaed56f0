package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.plan.Cutter;
import io.batchmill.plan.GroupBatcher;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The rows of one closed pane, which the planner cuts into batches.
 *
 * @param ages the first rows were carried over from earlier panes; for each of them, the number of
 *     panes that it has waited
 * @param carriedOnly whether the pane has only carried rows, which then go out even in short
 *     batches
 */
record Pane(RowBlock rows, int[] ages, boolean carriedOnly) {
  private static final int MAX_CARRY_AGE = 10;

  record BatchRows(int split, long seed, int[] rows) {}

  /** The batches of one epoch, and the rows that are in none of them. */
  record EpochPlan(List<BatchRows> batches, int[] leftover) {}

  /**
   * Plans one epoch. The same pane always gives the same plan, so a checkpoint stores only how far
   * the planner has got in it.
   */
  EpochPlan planEpoch(Feed feed, Kernels kernels, int epoch) {
    FeedSettings settings = feed.settings();
    Table table = rows.table();
    GroupBatcher batcher = new GroupBatcher(kernels, settings.shuffle());
    Cutter cutter = feed.cutter(table);
    long epochSeed = Seeds.derive(settings.paneSeed(rows.tick()), carriedOnly ? -1 : epoch);
    List<BatchRows> batches = new ArrayList<>();
    IntArrayList leftover = new IntArrayList();
    Predicate<int[]> emitsRemainder =
        remainder -> {
          boolean emitted =
              switch (settings.remainder()) {
                case EMIT -> true;
                case DROP -> false;
                case CARRY ->
                    carriedOnly
                        || Arrays.stream(remainder).anyMatch(row -> age(row) >= MAX_CARRY_AGE);
              };
          if (!emitted) {
            leftover.addElements(leftover.size(), remainder);
          }
          return emitted;
        };
    Table.group(IntStream.range(0, table.size()).toArray(), table.column(RowBlock.SPLIT)::getInt)
        .forEach(
            (split, members) -> {
              if (epoch == 0 || split == settings.splits().train()) {
                long seed = Seeds.derive(epochSeed, settings.splits().names().get(split));
                long batchSeed = Seeds.derive(seed, "batch");
                int index = 0;
                for (int[] batch :
                    batcher.batches(
                        members,
                        table.column(RowBlock.GROUP)::getInt,
                        ages.length,
                        cutter,
                        emitsRemainder,
                        seed)) {
                  batches.add(new BatchRows(split, Seeds.derive(batchSeed, index++), batch));
                }
              }
            });
    return new EpochPlan(batches, leftover.intStream().sorted().toArray());
  }

  /** Returns the leftover rows as the pane that is carried over to the next one. */
  Pane carry(int[] leftover) {
    return new Pane(
        rows.with(rows.table().select(leftover)),
        Arrays.stream(leftover).map(row -> age(row) + 1).toArray(),
        true);
  }

  private int age(int row) {
    return row < ages.length ? ages[row] : 0;
  }
}
