package io.batchmill.text;

import io.batchmill.columnar.ListColumn;
import io.batchmill.feed.FeedSettings;
import io.batchmill.plan.Cutter;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts batches for {@code buckets: auto}. It sorts sentences by length, so that those of a batch
 * need little padding.
 *
 * @param maxTokens the limit on a batch's rows times its longest sentence; 0 to go by the batch
 *     size
 */
record LengthCutter(ListColumn sentences, int maxTokens, FeedSettings settings) implements Cutter {
  @Override
  public Cuts cut(int[] rows) {
    ByLength sorted = sort(rows);
    int rowCount =
        settings.remainder() == FeedSettings.Remainder.EMIT
            ? rows.length
            : rowsInFullBatches(sorted);
    return new Cuts(batches(sorted, rowCount), Arrays.copyOfRange(rows, rowCount, rows.length));
  }

  /**
   * A leftover has sentences of any length, so with padding it may need several batches to keep to
   * the limit on tokens.
   */
  @Override
  public List<int[]> cutLeftover(int[] leftover) {
    return batches(sort(leftover), leftover.length);
  }

  /** Rows with their indexes and lengths, both sorted from the shortest sentence to the longest. */
  private record ByLength(int[] rows, int[] indexes, int[] lengths) {}

  private ByLength sort(int[] rows) {
    int[] lengths = Arrays.stream(rows).map(sentences::length).toArray();
    int[] indexes = IntStream.range(0, rows.length).toArray();
    IntArrays.radixSortIndirect(indexes, lengths, true);
    return new ByLength(
        rows, indexes, Arrays.stream(indexes).map(index -> lengths[index]).toArray());
  }

  /**
   * The number of leading rows that make only full batches. The leftover is taken from the end of
   * the given order, because the end of the sorted order would always be the longest sentences.
   */
  private int rowsInFullBatches(ByLength sorted) {
    int all = sorted.rows().length;
    if (maxTokens == 0) {
      return all - all % settings.batchSize();
    }
    IntArrayList batchSizes = batchSizes(sorted, all);
    if (!fits(batchSizes.topInt() + 1, sorted.lengths()[all - 1])) {
      return all;
    }
    int enough = 0;
    int tooMany = all;
    while (tooMany - enough > 1) {
      int middle = (enough + tooMany) >>> 1;
      if (batchSizes(sorted, middle).size() < batchSizes.size()) {
        enough = middle;
      } else {
        tooMany = middle;
      }
    }
    return enough;
  }

  /** The sizes of the batches that the first rows make. */
  private IntArrayList batchSizes(ByLength sorted, int rowCount) {
    IntArrayList batchSizes = new IntArrayList();
    int size = 0;
    for (int i = 0; i < sorted.indexes().length; i++) {
      if (sorted.indexes()[i] < rowCount) {
        if (!fits(size + 1, sorted.lengths()[i])) {
          batchSizes.add(size);
          size = 0;
        }
        size++;
      }
    }
    if (size > 0) {
      batchSizes.add(size);
    }
    return batchSizes;
  }

  private boolean fits(int rows, int width) {
    return maxTokens == 0 ? rows <= settings.batchSize() : (long) rows * width <= maxTokens;
  }

  private List<int[]> batches(ByLength sorted, int rowCount) {
    int[] indexes = Arrays.stream(sorted.indexes()).filter(index -> index < rowCount).toArray();
    List<int[]> batches = new ArrayList<>();
    int from = 0;
    for (int size : batchSizes(sorted, rowCount).toIntArray()) {
      batches.add(
          Arrays.stream(indexes, from, from + size).sorted().map(i -> sorted.rows()[i]).toArray());
      from += size;
    }
    return batches;
  }
}
