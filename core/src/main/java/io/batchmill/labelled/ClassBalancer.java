package io.batchmill.labelled;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.feed.FeedSettings;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Balances the classes of a pane's training rows, and leaves the other splits as they are. */
public final class ClassBalancer {
  /**
   * Oversampling copies rows, so without a limit many rare classes beside a large one would fill
   * any heap.
   */
  private static final long MAX_REPEATED_VALUES = 1 << 26;

  private ClassBalancer() {}

  /** Returns the rows to make batches of, given the number of each row's class. */
  public static Table balance(
      FeedSettings settings, Balance balance, RowBlock pane, Column labels, Counts counts) {
    Table samples = pane.table();
    if (balance == Balance.OFF) {
      return samples;
    }
    SampleChooser chooser =
        new SampleChooser(settings.shuffle(), settings.paneSeed(pane.tick())).derive("balance");
    int train = settings.splits().train();
    IntPredicate isTraining = row -> samples.column(RowBlock.SPLIT).getInt(row) == train;
    int[] training = IntStream.range(0, samples.size()).filter(isTraining).toArray();
    Map<Integer, int[]> classes = Table.group(training, labels::getInt);
    int wanted = balance.target(classes.values());
    int target = cappedClassSize(samples, classes.values(), wanted);
    int[] chosen = balance.apply(classes, target, chooser);
    counts.add("balance_capped", target < wanted ? 1 : 0);
    counts.add(
        balance == Balance.OVERSAMPLE ? "oversampled" : "undersampled",
        Math.abs(chosen.length - training.length));
    return samples.select(
        IntStream.concat(
                IntStream.range(0, samples.size()).filter(isTraining.negate()),
                Arrays.stream(chosen))
            .sorted()
            .toArray());
  }

  /** The largest class size up to the wanted one whose repeats stay within the limit. */
  private static int cappedClassSize(Table samples, Collection<int[]> classes, int wanted) {
    int[] sizes = classes.stream().mapToInt(members -> members.length).toArray();
    double[] meanValues =
        classes.stream()
            .mapToDouble(
                members ->
                    Arrays.stream(members).map(row -> values(samples, row)).average().orElseThrow())
            .toArray();
    int target = 0;
    for (int step = Integer.highestOneBit(wanted); step > 0; step /= 2) {
      int tried = Math.min(wanted, target + step);
      double repeated =
          IntStream.range(0, sizes.length)
              .mapToDouble(c -> Math.max(0, tried - sizes[c]) * meanValues[c])
              .sum();
      target = repeated <= MAX_REPEATED_VALUES ? tried : target;
    }
    return target;
  }

  private static int values(Table samples, int row) {
    int values = samples.columns().size();
    for (ListColumn list : samples.lists()) {
      values += list.length(row);
    }
    return values;
  }
}
