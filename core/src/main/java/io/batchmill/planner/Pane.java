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
 * The rows that are being made into batches.
 *
 * @param ages for each of the first rows, which earlier panes left over, the panes it has waited
 * @param flush whether it exists only to send out what was carried
 */
record Pane(RowBlock rows, int[] ages, boolean flush) {
  private static final int MOST_PANES_CARRIED = 10;

  record Cut(int split, long key, int[] rows) {}

  /** The batches of one epoch, and the rows that are in none of them. */
  record EpochPlan(List<Cut> cuts, int[] leftover) {}

  /** The same pane always gives the same pass, so a checkpoint need only say how far it got. */
  EpochPlan pass(Feed feed, Kernels kernels, int epoch) {
    FeedSettings settings = feed.settings();
    Table table = rows.table();
    GroupBatcher batcher = new GroupBatcher(kernels, settings.shuffle());
    Cutter cutter = feed.cutter(table);
    long epochKey = Seeds.derive(settings.paneSeed(rows.tick()), flush ? -1 : epoch);
    List<Cut> cuts = new ArrayList<>();
    IntArrayList leftover = new IntArrayList();
    Predicate<int[]> emits =
        rest -> {
          boolean emitted =
              switch (settings.remainder()) {
                case EMIT -> true;
                case DROP -> false;
                case CARRY ->
                    flush || Arrays.stream(rest).anyMatch(row -> age(row) >= MOST_PANES_CARRIED);
              };
          if (!emitted) {
            leftover.addElements(leftover.size(), rest);
          }
          return emitted;
        };
    Table.group(IntStream.range(0, table.size()).toArray(), table.column(RowBlock.SPLIT)::getInt)
        .forEach(
            (split, members) -> {
              if (epoch == 0 || split == settings.splits().train()) {
                long key = Seeds.derive(epochKey, settings.splits().names().get(split));
                long batchKey = Seeds.derive(key, "batch");
                int index = 0;
                for (int[] batch :
                    batcher.batches(
                        members,
                        table.column(RowBlock.GROUP)::getInt,
                        ages.length,
                        cutter,
                        emits,
                        key)) {
                  cuts.add(new Cut(split, Seeds.derive(batchKey, index++), batch));
                }
              }
            });
    return new EpochPlan(cuts, leftover.intStream().sorted().toArray());
  }

  /** What the next pane starts with. */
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
