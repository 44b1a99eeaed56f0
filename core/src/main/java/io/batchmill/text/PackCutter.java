package io.batchmill.text;

import io.batchmill.columnar.ListColumn;
import io.batchmill.feed.FeedSettings;
import io.batchmill.plan.Cutter;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Cuts batches for {@code pack}. It packs all sentences into rows, and gives each batch the same
 * number of rows.
 */
record PackCutter(ListColumn sentences, int width, FeedSettings settings) implements Cutter {
  @Override
  public Cuts cut(int[] members) {
    Packing packing = Packing.of(Arrays.stream(members).map(sentences::length).toArray(), width);
    int[] order = IntStream.range(0, packing.rows()).toArray();
    // Rows are numbered by their first sentences. That order sends carried sentences out first, but
    // it also favours rows of many short sentences. Ordering by each row's longest sentence has no
    // such bias.
    if (settings.shuffle() && settings.remainder() != FeedSettings.Remainder.CARRY) {
      IntArrays.radixSortIndirect(order, packing.longest(), false);
    }
    int[] batchOf = new int[order.length];
    for (int place = 0; place < order.length; place++) {
      batchOf[order[place]] = place / settings.batchSize();
    }
    int full = order.length / settings.batchSize();
    List<IntArrayList> batches = Stream.generate(IntArrayList::new).limit(full + 1L).toList();
    for (int i = 0; i < members.length; i++) {
      batches.get(batchOf[packing.rowOf()[i]]).add(members[i]);
    }
    return new Cuts(
        batches.stream().limit(full).map(IntArrayList::toIntArray).toList(),
        batches.get(full).toIntArray());
  }
}
