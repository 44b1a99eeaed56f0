package io.batchmill.cli.audit;

import static io.batchmill.cli.report.ReportText.format;

import io.batchmill.cli.audit.model.EqualItems;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.model.SplitAssignments;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Checks that each row of a batch is an item of the input, in one split and there once per epoch.
 */
final class OncePerEpochCheck {
  /** What the batches of one split have shown of their current tick. */
  private static final class Tick {
    /** How many items have been matched with rows. Later epochs show the same items again. */
    final Map<EqualItems, Integer> matched = new HashMap<>();

    final Map<EqualItems, Integer> rowsInEpoch = new HashMap<>();

    /** Leaves out the repeats of oversampling. */
    final Map<Integer, Long> itemsByEpoch = new HashMap<>();

    Batch lastBatch;

    Tick(Batch firstBatch) {
      lastBatch = firstBatch;
    }
  }

  private final FeedModel model;
  private final boolean oversamples;
  private final SplitAssignments splits;
  private final Map<String, Tick> tickBySplit = new TreeMap<>();
  private final Map<Long, Long> firstEpochRowsByWindow = new HashMap<>();
  private long rows;

  OncePerEpochCheck(FeedModel model) {
    this.model = model;
    this.oversamples = model.repeatsItems();
    this.splits = new SplitAssignments(model);
  }

  void check(Batch batch) {
    Tick tick = advanceTo(batch);
    List<?> keys = model.keys(batch);
    for (int row = 0; row < keys.size(); row++) {
      EqualItems items = model.find(keys.get(row), batch);
      if (items == null) {
        throw batch.fault(
            "%s %d%s is not among the input's %ss%s",
            model.noun,
            row,
            model.describeKey(keys.get(row)),
            model.noun,
            model.settings.splits().areNamedByRows()
                ? " that name this split"
                : model.settings.splits().goByTime() ? " with a time in this split" : "");
      }
      requireOneSplit(items, batch, row);
      requireNotRepeated(items, tick, batch, row);
    }
    rows += keys.size();
    long inWindow =
        firstEpochRowsByWindow.merge(
            batch.window(), batch.epoch() == 0 ? keys.size() : 0L, Long::sum);
    if (inWindow > model.clip() && !oversamples && !model.carriesRemainder()) {
      throw batch.fault("its window has more samples than clip allows");
    }
  }

  private Tick advanceTo(Batch batch) {
    Tick tick = tickBySplit.computeIfAbsent(batch.split(), unused -> new Tick(batch));
    if (tick.lastBatch.tick() != batch.tick()) {
      requireEveryEpoch(tick);
      tick = new Tick(batch);
      tickBySplit.put(batch.split(), tick);
    } else if (tick.lastBatch.epoch() != batch.epoch()) {
      tick.rowsInEpoch.clear();
    }
    tick.lastBatch = batch;
    return tick;
  }

  private void requireOneSplit(EqualItems items, Batch batch, int row) {
    for (Object key : items.splitKeys()) {
      Optional<SplitAssignments.Assignment> other = splits.assign(key, batch);
      if (other.isPresent()) {
        throw batch.fault(
            "%s %d leaks between splits: it, or one that must stay with it, is also in %s",
            model.noun, row, other.get().place());
      }
    }
  }

  private void requireNotRepeated(EqualItems items, Tick tick, Batch batch, int row) {
    if (tick.rowsInEpoch.merge(items, 1, Integer::sum) > tick.matched.getOrDefault(items, 0)) {
      if (items.match(batch.tick(), model.carriesRemainder())) {
        tick.matched.merge(items, 1, Integer::sum);
      } else if (!items.anyIsCurrent()) {
        throw batch.fault("%s %d belongs to another window", model.noun, row);
      } else if (oversamples && (batch.isTraining() || items.size() > 1)) {
        return;
      } else {
        throw batch.fault(
            "%s %d is repeated: the batches have it more often than the input", model.noun, row);
      }
    }
    tick.itemsByEpoch.merge(batch.epoch(), 1L, Long::sum);
  }

  /** Checks the last tick of each split, once the output has ended. */
  void checkLastTicks() {
    tickBySplit.values().forEach(this::requireEveryEpoch);
  }

  private void requireEveryEpoch(Tick tick) {
    long items = tick.matched.values().stream().mapToLong(Integer::longValue).sum();
    long groups = tick.matched.keySet().stream().mapToInt(EqualItems::group).distinct().count();
    long atLeast = items - (model.dropsRemainder() ? groups * model.maxRemainder() : 0);
    int epochs = tick.lastBatch.isTraining() ? model.settings.epochs() : 1;
    for (int epoch = 0; atLeast > 0 && epoch < epochs; epoch++) {
      long found = tick.itemsByEpoch.getOrDefault(epoch, 0L);
      if (found < atLeast) {
        throw tick.lastBatch.fault(
            "its window ends here, and epoch %d had %d of the %d %ss",
            epoch, found, items, model.noun);
      }
    }
  }

  long rowsInFirstEpoch(long window) {
    return firstEpochRowsByWindow.getOrDefault(window, 0L);
  }

  long rows() {
    return rows;
  }

  void report(long leftOut, Findings findings) {
    findings.checked(
        "%ss: %,d in batches, each from the input and in %s, %s%s",
        model.noun,
        rows,
        model.settings.splits().areNamedByRows()
            ? "the split that it names"
            : model.settings.splits().goByTime() ? "the split of its time" : "one split",
        oversamples ? "repeated in training only" : "once per epoch",
        leftOut > 0 ? format("; %,d left out, as the settings allow", leftOut) : "");
  }
}
