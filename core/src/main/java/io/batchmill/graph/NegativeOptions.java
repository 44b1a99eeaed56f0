package io.batchmill.graph;

import io.batchmill.feed.FeedSettings;
import io.batchmill.options.OptionReader;
import java.util.Collections;
import java.util.List;

/** Reads the keys on a graph feed's negatives. */
final class NegativeOptions {
  private static final int MAX_NEGATIVES = 10_000;
  private static final int MAX_PAIRS = 1 << 22;

  private NegativeOptions() {}

  static NegativeSettings read(
      FeedSettings settings, OptionReader feed, TargetSettings targets, boolean temporal) {
    feed.describe("negatives", "0 to 10,000, or such a number per split", "`0`");
    feed.describe(
        "negative-check",
        "`ever`, `same-time`",
        "`same-time` with `negative-strategy: historical`, else `ever`");
    List<Integer> counts = counts(feed, settings.splits().names());
    NegativeSettings.Strategy strategy =
        feed.choice("negative-strategy", NegativeSettings.Strategy.UNIFORM);
    boolean historical = strategy == NegativeSettings.Strategy.HISTORICAL;
    NegativeSettings.Check check =
        feed.choice(
            "negative-check",
            historical ? NegativeSettings.Check.SAME_TIME : NegativeSettings.Check.EVER);
    if (settings.batchSize() * (1L + Collections.max(counts)) > MAX_PAIRS) {
      throw feed.error(
          "batch-size",
          "times (1 + negatives), the pairs in a batch, must be at most " + MAX_PAIRS);
    } else if (Collections.max(counts) > 0 && targets.task() != TargetSettings.Task.LINK) {
      throw feed.error("negatives", "are for task: link");
    } else if (historical && check == NegativeSettings.Check.EVER) {
      throw feed.error(
          "negative-check",
          "must be same-time with negative-strategy: historical, which draws earlier links");
    } else if (check == NegativeSettings.Check.SAME_TIME && !temporal) {
      throw feed.error(
          historical ? "negative-strategy" : "negative-check",
          (historical ? "historical" : "same-time") + " needs visibility: before-target");
    }
    // Without labels, nothing would tell a negative from a target.
    return new NegativeSettings(
        targets.labelled() ? counts : Collections.nCopies(counts.size(), 0), check, strategy);
  }

  private static List<Integer> counts(OptionReader feed, List<String> splits) {
    if (!feed.isMapping("negatives")) {
      return Collections.nCopies(splits.size(), feed.integer("negatives", 0, 0, MAX_NEGATIVES));
    }
    OptionReader perSplit = feed.mapping("negatives");
    List<Integer> counts =
        splits.stream().map(split -> perSplit.integer(split, 0, 0, MAX_NEGATIVES)).toList();
    perSplit.rejectUnknownKeys();
    for (String split : splits) {
      if (!perSplit.has(split)) {
        throw perSplit.error(split, "every split needs a number, which may be 0");
      }
    }
    return counts;
  }
}
