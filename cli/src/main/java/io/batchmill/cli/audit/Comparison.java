package io.batchmill.cli.audit;

import io.batchmill.cli.audit.graph.GraphChecks;
import io.batchmill.cli.audit.graph.GraphEvidence;
import io.batchmill.cli.audit.graph.GraphModel;
import io.batchmill.cli.audit.model.EqualItems;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.model.LabelledModel;
import io.batchmill.cli.audit.model.SplitAssignments;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.PublishedBatches;
import io.batchmill.cli.audit.output.SideRecords;
import io.batchmill.connectors.source.FeedInputs;
import io.batchmill.connectors.source.InputConnector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a feed's inputs into its model, and runs the checks of the output against that. */
record Comparison(
    FeedInputs inputs, FeedModel model, PublishedBatches batches, SideRecords sideRecords) {
  /** Throws the first fault, or adds to the findings. */
  void run(Optional<SummaryCheck> summary, boolean rejectsLate, Findings findings)
      throws IOException {
    RejectedOutputCheck rejected = new RejectedOutputCheck(sideRecords.rejected);
    List<InputScan> scans = new ArrayList<>();
    boolean idlenessRejects = false;
    for (InputConnector input : inputs.all()) {
      boolean mayReject =
          !inputs.areBounded()
              && !input.topics().isEmpty()
              && (rejectsLate || model.rejectsMovedRecords(input.definition()));
      idlenessRejects |= mayReject;
      InputScan scan = new InputScan(input, model, rejected, mayReject);
      scan.run();
      scans.add(scan);
    }
    model.endInput();

    // A topic may have grown since the job took its end offsets.
    boolean allRead =
        inputs.topics().isEmpty()
            || (summary.isPresent()
                && summary.get().stated("read") >= scans.stream().mapToLong(InputScan::read).sum());
    Optional<GraphEvidence> evidence =
        model instanceof GraphModel graphModel
            ? Optional.of(new GraphEvidence(graphModel, sideRecords))
            : Optional.empty();
    // Without all rejections, a record that the job has read past may not be in the feed.
    SplitAssignments pairSplits =
        firstPass(!allRead && (sideRecords.isComplete() || !idlenessRejects), evidence);
    model.timeline.setLatestTicks(allRead);

    OncePerEpochCheck once = new OncePerEpochCheck(model);
    NoLossCheck loss =
        new NoLossCheck(
            model,
            finishedBefore(),
            window ->
                once.rowsInFirstEpoch(window) + scans.get(0).rejectedAtClose(window, allRead));
    Optional<GraphChecks> graph = evidence.map(found -> new GraphChecks(found, pairSplits));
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
    boolean hasStarted = batches.ended() || batches.count() > 0;
    rejected.check(sideRecords.isComplete() && hasStarted, mustBeListed(allRead && hasStarted));
    graph.ifPresent(checks -> checks.checkRest(batches.ended()));

    if (summary.isPresent()) {
      Map<String, Long> counts = new LinkedHashMap<>();
      if (allRead) {
        scans.forEach(
            scan -> scan.counts().forEach((name, count) -> counts.merge(name, count, Long::sum)));
      }
      counts.put("batches", batches.count());
      counts.put("batched", once.rows());
      counts.put("accepted + skipped + rejected", summary.get().stated("read"));
      if (allRead && model.settings.epochs() == 1 && !model.repeatsItems()) {
        counts.put("dropped + clipped + undersampled", loss.unbatched());
      }
      graph.ifPresent(checks -> counts.put("missing_negatives", checks.missingNegatives()));
      summary.get().check(counts, allRead, findings);
    }

    scans.forEach(scan -> scan.reportCounts(findings));
    model.reportNamedSplits(findings);
    once.report(loss.explained(), findings);
    graph.ifPresent(checks -> checks.report(findings));
    loss.report(batches.ended(), findings);
    rejected.report(findings);
    scans.forEach(scan -> scan.reportIdleness(findings));
    if (model.timeline.uncertain() > 0) {
      findings.notChecked(
          "the exact window and pane of %,d records, which idleness may have moved; any possible one passed",
          model.timeline.uncertain());
    }
  }

  /**
   * Learns from the batches what the checks need beforehand: the split of each pair of nodes, and,
   * if {@code marksRead}, how far the job had read at each tick.
   */
  private SplitAssignments firstPass(boolean marksRead, Optional<GraphEvidence> evidence) {
    SplitAssignments pairSplits = new SplitAssignments(model);
    boolean assignsPairs = model instanceof GraphModel && model.choosesSplits();
    if (!marksRead && !assignsPairs) {
      return pairSplits;
    }
    if (marksRead) {
      evidence.ifPresent(GraphEvidence::markMirroredRead);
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
            evidence.ifPresent(found -> found.learnFrom(batch, marksRead));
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

  /** Tests whether the job must have published the rejection of a topic's bad record by now. */
  private Predicate<String> mustBeListed(boolean allRead) {
    if (!sideRecords.isComplete()) {
      return place -> false;
    }
    return allRead ? place -> true : model.timeline.readPast();
  }
}
