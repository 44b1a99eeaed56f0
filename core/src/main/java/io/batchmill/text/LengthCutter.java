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
 * Automatic buckets: sorts sentences by length, so that each batch holds neighbours.
 *
 * @param maxTokens the most that a batch's rows times its longest may be; 0 to go by the batch size
 */
record LengthCutter(ListColumn sentences, int maxTokens, FeedSettings settings) implements Cutter {
  @Override
  public Cuts cut(int[] rows) {
    ByLength sorted = sort(rows);
    int taken = settings.remainder() == FeedSettings.Remainder.EMIT ? rows.length : fitting(sorted);
    return new Cuts(batches(sorted, taken), Arrays.copyOfRange(rows, taken, rows.length));
  }

  /** A leftover has sentences of any length, so padding may take it past a budget of tokens. */
  @Override
  public List<int[]> cutLeftover(int[] leftover) {
    return batches(sort(leftover), leftover.length);
  }

  /** Some rows, and their places and lengths from the shortest to the longest. */
  private record ByLength(int[] rows, int[] places, int[] lengths) {}

  private ByLength sort(int[] rows) {
    int[] lengths = Arrays.stream(rows).map(sentences::length).toArray();
    int[] places = IntStream.range(0, rows.length).toArray();
    IntArrays.radixSortIndirect(places, lengths, true);
    return new ByLength(rows, places, Arrays.stream(places).map(place -> lengths[place]).toArray());
  }

  /**
   * How many of the first rows make full batches only. The leftover comes off the end of the given
   * order, since off the end of the sorted one it would always be the longest sentences.
   */
  private int fitting(ByLength sorted) {
    int all = sorted.rows().length;
    if (maxTokens == 0) {
      return all - all % settings.batchSize();
    }
    IntArrayList sizes = sizes(sorted, all);
    if (!fits(sizes.topInt() + 1, sorted.lengths()[all - 1])) {
      return all;
    }
    int enough = 0;
    int tooMany = all;
    while (tooMany - enough > 1) {
      int middle = (enough + tooMany) >>> 1;
      if (sizes(sorted, middle).size() < sizes.size()) {
        enough = middle;
      } else {
        tooMany = middle;
      }
    }
    return enough;
  }

  /** The sizes of the batches that the first rows make. */
  private IntArrayList sizes(ByLength sorted, int taken) {
    IntArrayList sizes = new IntArrayList();
    int size = 0;
    for (int i = 0; i < sorted.places().length; i++) {
      if (sorted.places()[i] < taken) {
        if (!fits(size + 1, sorted.lengths()[i])) {
          sizes.add(size);
          size = 0;
        }
        size++;
      }
    }
    if (size > 0) {
      sizes.add(size);
    }
    return sizes;
  }

  private boolean fits(int rows, int width) {
    return maxTokens == 0 ? rows <= settings.batchSize() : (long) rows * width <= maxTokens;
  }

  private List<int[]> batches(ByLength sorted, int taken) {
    int[] places = Arrays.stream(sorted.places()).filter(place -> place < taken).toArray();
    List<int[]> batches = new ArrayList<>();
    int from = 0;
    for (int size : sizes(sorted, taken).toIntArray()) {
      batches.add(
          Arrays.stream(places, from, from + size).sorted().map(i -> sorted.rows()[i]).toArray());
      from += size;
    }
    return batches;
  }
}
