package io.batchmill.cli.audit;

import org.jspecify.annotations.Nullable;

/** The checks of a graph feed's subgraphs and negatives. Batches come in order of their ticks. */
final class GraphChecks {
  private final GraphModel model;
  private final Stock stock;
  private final LeakCheck leaks;
  private final FanoutCheck fanouts;
  private final @Nullable NegativeCheck negatives;
  private final LateTargets late;

  /** Needs each record's latest tick, and the split of each pair that is in a batch. */
  GraphChecks(GraphModel model, Stock stock, Timeline timeline, Ties splits) {
    model.history.close();
    this.model = model;
    this.stock = stock;
    this.leaks = new LeakCheck(model, timeline, splits);
    this.fanouts = new FanoutCheck(model, timeline, splits);
    this.negatives = model.graph.negatives() > 0 ? new NegativeCheck(model, timeline) : null;
    this.late = new LateTargets(model, timeline);
  }

  void check(Seen seen) {
    GraphBatch batch = new GraphBatch(model, stock, seen);
    leaks.check(batch);
    if (negatives != null) {
      negatives.check(batch);
    }
    fanouts.check(batch);
    late.count(batch);
  }

  long missingNegatives() {
    return negatives == null ? 0 : negatives.missing();
  }

  void report(Findings findings) {
    leaks.report(findings);
    fanouts.report(findings);
    if (negatives != null) {
      negatives.report(findings);
    }
    late.report(findings);
  }
}
