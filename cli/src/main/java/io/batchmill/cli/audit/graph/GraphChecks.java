package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.SplitAssignments;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.feed.Splits;
import java.util.Optional;

/** Runs the checks of a graph feed's subgraphs and negatives. */
public final class GraphChecks {
  private final GraphModel model;
  private final NoLeakCheck leaks;
  private final Optional<NegativeCheck> negatives;
  private final FanoutCheck fanouts;
  private final LateTargetCheck lateTargets;

  /** Needs each record's latest tick, and the split of each pair of nodes that is in a batch. */
  public GraphChecks(GraphModel model, SplitAssignments splits) {
    model.history.finish(
        link ->
            splits
                .find(link.nodePair())
                .map(found -> found.split().equals(Splits.TRAIN) ? Answer.YES : Answer.NO)
                .orElse(model.choosesSplits() ? Answer.MAYBE : Answer.YES));
    this.model = model;
    leaks = new NoLeakCheck(model, splits);
    negatives =
        model.graph.negatives() > 0 ? Optional.of(new NegativeCheck(model)) : Optional.empty();
    fanouts = new FanoutCheck(model);
    lateTargets = new LateTargetCheck(model);
  }

  /**
   * Takes the batches in order of ticks, each after its targets have been matched with the input.
   * The later checks rely on the sampled edges having passed the first.
   */
  public void check(Batch published) {
    GraphBatch batch = new GraphBatch(model, published);
    leaks.check(batch);
    negatives.ifPresent(check -> check.check(batch));
    fanouts.check(batch);
    lateTargets.check(batch);
  }

  public long missingNegatives() {
    return negatives.map(NegativeCheck::missing).orElse(0L);
  }

  public void report(Findings findings) {
    leaks.report(findings);
    fanouts.report(findings);
    negatives.ifPresent(check -> check.report(findings));
    lateTargets.report(findings);
  }
}
