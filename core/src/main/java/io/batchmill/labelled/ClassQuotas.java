package io.batchmill.labelled;

import io.batchmill.columnar.Column;
import io.batchmill.feed.Splits;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Counts the samples of each class in each split, and from that chooses the split for the next
 * ones.
 */
final class ClassQuotas {
  private static final StoredFormat FORMAT = new StoredFormat("class quotas", 1);
  private static final int PAGE_COUNTS = 1 << 10;
  private final double[] shares;

  /**
   * The splits by falling share, with train first among equals. A tie goes to the earliest in this
   * order.
   */
  private final int[] preferred;

  private final LongArrayList counts = new LongArrayList();
  private final BitSet changedPages = new BitSet();

  ClassQuotas(Splits splits) {
    shares = splits.shares().stream().mapToDouble(Double::doubleValue).toArray();
    preferred =
        IntStream.range(0, shares.length)
            .boxed()
            .sorted(
                Comparator.<Integer>comparingDouble(split -> -shares[split])
                    .thenComparing(split -> split != splits.train()))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  int largest() {
    return preferred[0];
  }

  long total(int label) {
    long total = 0;
    for (int split = 0; split < shares.length; split++) {
      total += count(label, split);
    }
    return total;
  }

  private long count(int label, int split) {
    int at = label * shares.length + split;
    return at < counts.size() ? counts.getLong(at) : 0;
  }

  void add(int label, int split) {
    int at = label * shares.length + split;
    while (counts.size() <= at) {
      changedPages.set(counts.size() / PAGE_COUNTS);
      counts.add(0);
    }
    counts.set(at, counts.getLong(at) + 1);
    changedPages.set(at / PAGE_COUNTS);
  }

  /**
   * The split for one more sample, by Tijdeman's chairman assignment: of the splits that are at
   * least a margin short, the one that would soonest be all but that margin short of a whole
   * sample. With k splits, any margin up to 1 / (2k - 2) keeps every count within 1 - margin of its
   * share. This one is smaller, which leaves room for rounding.
   */
  int next(int label) {
    double margin = 0.5 / shares.length;
    long total = total(label) + 1;
    int best = largest();
    double earliestDeadline = Double.POSITIVE_INFINITY;
    for (int split : preferred) {
      long count = count(label, split);
      double deadline = (count + 1 - margin) / shares[split];
      if (shares[split] * total - count >= margin && deadline < earliestDeadline) {
        best = split;
        earliestDeadline = deadline;
      }
    }
    return best;
  }

  /**
   * The split for samples that must stay together: the one that leaves the least squared error in
   * the shares of their classes, so that a rare class weighs as much as a common one.
   */
  int next(Int2IntMap samplesOfLabel) {
    double[] shortfall = new double[shares.length];
    for (Int2IntMap.Entry samples : samplesOfLabel.int2IntEntrySet()) {
      int label = samples.getIntKey();
      double total = (double) total(label) + samples.getIntValue();
      for (int split = 0; split < shares.length; split++) {
        shortfall[split] +=
            samples.getIntValue() / total * (shares[split] - count(label, split) / total);
      }
    }
    int best = largest();
    for (int split : preferred) {
      best = shortfall[split] > shortfall[best] ? split : best;
    }
    return best;
  }

  void load(StateStore store) {
    for (int page = 0; ; page++) {
      Optional<WireReader> stored = store.find(FORMAT, pageName(page));
      if (stored.isEmpty()) {
        return;
      }
      counts.addElements(counts.size(), Column.read(stored.get()).toLongs());
    }
  }

  void save(StateStore store) {
    changedPages.stream()
        .forEach(
            page -> {
              int first = page * PAGE_COUNTS;
              store.write(
                  FORMAT,
                  pageName(page),
                  Column.of(
                      Math.min(PAGE_COUNTS, counts.size() - first),
                      i -> counts.getLong(first + i)));
            });
    changedPages.clear();
  }

  private static String pageName(int page) {
    return "quotas/" + page;
  }
}
