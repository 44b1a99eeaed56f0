package io.batchmill.cli.audit;

import io.batchmill.cli.audit.graph.GraphChecks;
import io.batchmill.cli.audit.graph.GraphModel;
import io.batchmill.cli.audit.model.EqualItems;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.model.LabelledModel;
import io.batchmill.cli.audit.model.SplitAssignments;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.PublishedBatches;
import io.batchmill.cli.audit.output.SideRecords;
import io.batchmill.connectors.source.InputConnector;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a feed's input into its model, and runs the checks of the output against that. */
record Comparison(
    InputConnector input, FeedModel model, PublishedBatches batches, SideRecords sideRecords) {
  /** Throws the first fault, or adds to the findings. */
  void run(Optional<SummaryCheck> summary, boolean rejectsLate, Findings findings)
      throws IOException {
    boolean idlenessRejects = rejectsLate && !input.isBounded();
    RejectedOutputCheck rejected = new RejectedOutputCheck(sideRecords.rejected);
    InputScan scan = new InputScan(model, rejected, idlenessRejects);
    input.scan(scan);
    model.endInput();

    // A topic may have grown since the job took its end offsets.
    boolean allRead =
        input.topics().isEmpty()
            || (summary.isPresent() && summary.get().stated("read") >= scan.read());
    // Without all rejections, a record that the job has read past may not be in the feed.
    SplitAssignments pairSplits =
        firstPass(!allRead && (sideRecords.isComplete() || !idlenessRejects));
    model.timeline.setLatestTicks(allRead);

    OncePerEpochCheck once = new OncePerEpochCheck(model);
    NoLossCheck loss =
        new NoLossCheck(
            model,
            finishedBefore(),
            window -> once.rowsInFirstEpoch(window) + scan.rejectedAtClose(window, allRead));
    Optional<GraphChecks> graph =
        model instanceof GraphModel graphModel
            ? Optional.of(new GraphChecks(graphModel, pairSplits))
            : Optional.empty();
    batches.forEach(
        batch -> {
          loss.checkBefore(batch.window());
          sideRecords.dictionary.requireCovers(batch);
          once.check(batch);
          graph.ifPresent(checks -> checks.check(batch));
        });
    if (batches.ended()) {
      once.checkLastTicks();
    }
    loss.checkRest(batches.ended());
    batches.requireAllSteps();
    rejected.check(mustBeListed(allRead));

    if (summary.isPresent()) {
      Map<String, Long> counts = allRead ? scan.counts() : new LinkedHashMap<>();
      counts.put("batches", batches.count());
      counts.put("batched", once.rows());
      counts.put("accepted + skipped + rejected", summary.get().stated("read"));
      if (allRead && model.settings.epochs() == 1 && !model.repeatsItems()) {
        counts.put("dropped + clipped + undersampled", loss.unbatched());
      }
      graph.ifPresent(checks -> counts.put("missing_negatives", checks.missingNegatives()));
      summary.get().check(counts, allRead, findings);
    }

    scan.reportCounts(findings);
    model.reportNamedSplits(findings);
    once.report(loss.explained(), findings);
    graph.ifPresent(checks -> checks.report(findings));
    loss.report(batches.ended(), findings);
    rejected.report(findings);
    scan.reportIdleness(findings);
  }

  /**
   * Learns from the batches what the checks need beforehand: the split of each pair of nodes, and,
   * if {@code marksRead}, how far the job had read at each tick.
   */
  private SplitAssignments firstPass(boolean marksRead) {
    SplitAssignments pairSplits = new SplitAssignments(model);
    boolean assignsPairs = model instanceof GraphModel && model.choosesSplits();
    if (!marksRead && !assignsPairs) {
      return pairSplits;
    }
    try {
      batches.forEach(
          batch -> {
            for (Object key : model.keys(batch)) {
              EqualItems items = model.find(key, batch);
              if (items != null && marksRead && batch.epoch() == 0) {
                items.countRow(batch.tick(), model.repeatsItems(), model.timeline);
              }
              if (items != null && assignsPairs) {
                items.splitKeys().forEach(pair -> pairSplits.assign(pair, batch));
              }
            }
          });
    } catch (Fault ignored) {
      // The second pass finds this fault again, unless it finds an earlier one.
    }
    return pairSplits;
  }

  /** The windows before this one are known to have all their batches. */
  private long finishedBefore() {
    // Without all rejections, a sample that was rejected when its window closed would seem lost.
    if (model instanceof LabelledModel && !sideRecords.isComplete()) {
      return Long.MIN_VALUE;
    }
    long tick = batches.firstUnfinishedTick();
    return tick == Long.MIN_VALUE || tick == Long.MAX_VALUE ? tick : model.timeline.windowOf(tick);
  }

  /** Tests whether the job must have published the rejection of a bad record by now. */
  private Predicate<String> mustBeListed(boolean allRead) {
    if (!sideRecords.isComplete()) {
      return place -> false;
    } else if (allRead && (batches.ended() || batches.count() > 0)) {
      return place -> true;
    }
    return input.topics().isEmpty() ? place -> false : model.timeline.readPast();
  }
}
