package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import io.batchmill.feed.Feed;
import io.batchmill.plan.Cutter;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A pane whose rows are one block on the heap.
 *
 * @param ages the first rows were carried over from earlier panes; for each of them, the number of
 *     panes that it has waited
 */
record HeapPane(RowBlock rows, int[] ages, boolean carriedOnly) implements Pane {
  /** Returns a pane's leftover rows as the pane that is carried over to the next one. */
  static HeapPane carry(Pane pane, int[] leftover) {
    return new HeapPane(
        pane.select(leftover),
        Arrays.stream(leftover).map(row -> pane.age(row) + 1).toArray(),
        true);
  }

  /** Returns the pane of these carried rows and a later tick's own. */
  HeapPane followedBy(RowBlock later) {
    return new HeapPane(
        later.with(Table.concat(List.of(rows.table(), later.table()))), ages, false);
  }

  @Override
  public long tick() {
    return rows.tick();
  }

  @Override
  public int age(int row) {
    return row < ages.length ? ages[row] : 0;
  }

  @Override
  public RowBlock select(int[] selected) {
    return rows.with(rows.table().select(selected));
  }

  @Override
  public SortedMap<Integer, Split> splits(Feed feed) {
    Table table = rows.table();
    Cutter cutter = feed.cutter(table);
    SortedMap<Integer, Split> splits = new TreeMap<>();
    Table.group(IndexSort.identity(table.size()), table.column(RowBlock.SPLIT)::getInt)
        .forEach(
            (split, members) ->
                splits.put(
                    split,
                    (batcher, emitsLeftover, seed) ->
                        batcher.batches(
                            members,
                            table.column(RowBlock.GROUP)::getInt,
                            ages.length,
                            cutter,
                            emitsLeftover,
                            seed)));
    return splits;
  }
}
