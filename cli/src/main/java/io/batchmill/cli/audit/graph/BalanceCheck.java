package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.input.Rejection;
import io.batchmill.labelled.Balance;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Checks that {@code balance} gives the classes of each tick's training targets one size. */
final class BalanceCheck {
  /**
   * Oversampling stops short at twice this many values, of which a row has under 16 and its
   * features.
   */
  private static final long VALUES_NEAR_CAP = 1 << 25;

  private final GraphModel model;
  private final boolean oversamples;

  /** The size of each class in each tick's input; empty if splits or ticks are not known. */
  private final Map<Long, Map<String, Long>> inInput = new HashMap<>();

  private final Map<String, Long> sizes = new TreeMap<>();
  private @Nullable Batch last;
  private long even;
  private long withoutSize;
  private long unchecked;

  BalanceCheck(GraphModel model) {
    this.model = model;
    this.oversamples = model.graph.targets().balance() == Balance.OVERSAMPLE;
    if (model.trainingLabels.keySet().stream().allMatch(Arrival::isCertain)) {
      model.trainingLabels.forEach(
          (arrival, label) ->
              inInput
                  .computeIfAbsent(arrival.earliestTick, unused -> new TreeMap<>())
                  .merge(label, 1L, Long::sum));
    }
  }

  void check(GraphBatch graph) {
    if (graph.batch.isTraining() && graph.batch.epoch() == 0) {
      if (last != null && last.tick() != graph.batch.tick()) {
        endTick();
      }
      last = graph.batch;
      graph.targets.forEach(target -> sizes.merge(String.valueOf(target.label()), 1L, Long::sum));
    }
  }

  /** Judges the last tick, which must have all its batches. */
  void endTick() {
    if (last == null) {
      return;
    }
    int features =
        last.has("edge_label_attr") ? last.content().tensor("edge_label_attr").shape()[1] : 0;
    long rows = sizes.values().stream().mapToLong(Long::longValue).sum();
    Map<String, Long> classes = inInput.getOrDefault(last.tick(), sizes);
    if (model.dropsRemainder() || (oversamples && rows * (16L + features) > VALUES_NEAR_CAP)) {
      unchecked++;
    } else {
      long size =
          oversamples ? Collections.max(classes.values()) : Collections.min(classes.values());
      for (String label : classes.keySet()) {
        if (sizes.getOrDefault(label, 0L) != size) {
          throw last.fault(
              "its window ends here, and the class %s had %d targets where balance asks for %d",
              Rejection.quote(label), sizes.getOrDefault(label, 0L), size);
        }
      }
      even++;
      withoutSize += inInput.containsKey(last.tick()) ? 0 : 1;
    }
    sizes.clear();
  }

  void report(Findings findings) {
    findings.checked("balanced windows: %,d, each with classes of one size", even);
    if (withoutSize > 0) {
      findings.notChecked(
          "that this is the right size in %,d windows, whose training targets are not known",
          withoutSize);
    }
    if (unchecked > 0) {
      findings.notChecked(
          "the balance of %,d windows, which remainder: drop or the limit on repeats may upset",
          unchecked);
    }
  }
}
