package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.SplitAssignments;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.SideRecords;
import io.batchmill.feed.Splits;
import io.batchmill.graph.FeatureWidth;
import io.batchmill.graph.GraphSchema;
import io.batchmill.labelled.Balance;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Runs the checks of a graph feed's subgraphs, features, negatives and classes. */
public final class GraphChecks {
  private final GraphModel model;
  private final SideRecords sideRecords;
  private final NoLeakCheck leaks;
  private final Optional<NegativeCheck> negatives;
  private final FanoutCheck fanouts;
  private final Optional<MirroredFeatures> mirror;
  private final Optional<NodeFeatureCheck> features;
  private final Optional<BalanceCheck> balance;
  private final LateTargetCheck lateTargets;

  /** Needs each record's latest tick, and the split of each pair of nodes that is in a batch. */
  public GraphChecks(GraphEvidence evidence, SplitAssignments splits) {
    model = evidence.model;
    sideRecords = evidence.sideRecords;
    finishHistories(splits, evidence.sampledPairs);
    leaks = new NoLeakCheck(model, splits);
    negatives =
        model.graph.negatives() > 0 ? Optional.of(new NegativeCheck(model)) : Optional.empty();
    fanouts = new FanoutCheck(model);
    mirror = Optional.ofNullable(evidence.mirror);
    features =
        model.graph.features().onNodes()
            ? Optional.of(new NodeFeatureCheck(model, evidence.mirror))
            : Optional.empty();
    balance =
        model.graph.targets().balance() == Balance.OFF
            ? Optional.empty()
            : Optional.of(new BalanceCheck(model));
    lateTargets = new LateTargetCheck(model);
  }

  private void finishHistories(SplitAssignments splits, Set<Link.NodePair> sampledPairs) {
    GraphSchema schema = model.graph.schema();
    Function<Link, Answer> inTraining =
        link ->
            !model.choosesSplits() || !model.holdsOutEdges() || schema.isContext(link.relation())
                ? Answer.YES
                : splits
                    .find(link.nodePair())
                    .map(found -> found.split().equals(Splits.TRAIN) ? Answer.YES : Answer.NO)
                    .orElse(sampledPairs.contains(link.nodePair()) ? Answer.YES : Answer.MAYBE);
    Map<Link.NodePair, EdgeUpdate.PairHold> holds = new HashMap<>();
    model.heldOutPairs.forEach((pair, rows) -> holds.put(pair, EdgeUpdate.PairHold.of(rows)));
    for (EdgeHistory history : List.of(model.history, model.targetLinks)) {
      history.finish(inTraining);
      history.forEachAdd(
          add ->
              add.pairHold =
                  schema.isContext(add.link.relation()) ? null : holds.get(add.link.nodePair()));
    }
    model.features.finish(model);
    model.widths.checkRejections();
  }

  /**
   * Takes the batches in order of ticks, each after its targets have been matched with the input.
   * The later checks rely on the sampled edges having passed the first.
   */
  public void check(Batch published) {
    GraphBatch batch = new GraphBatch(model, published);
    FeatureWidth ofEdges = model.graph.features().ofEdges();
    for (String tensor : List.of("edge_attr", "edge_label_attr")) {
      if (ofEdges != null && published.has(tensor)) {
        model.widths.check(
            published, tensor, ofEdges, published.content().tensor(tensor).shape()[1]);
      }
    }
    leaks.check(batch);
    negatives.ifPresent(check -> check.check(batch));
    fanouts.check(batch);
    features.ifPresent(check -> check.check(batch));
    balance.ifPresent(check -> check.check(batch));
    lateTargets.check(batch);
  }

  /** Checks what is left after the last batch. */
  public void checkRest(boolean ended) {
    mirror.ifPresent(changes -> changes.checkChanges(ended && !sideRecords.mayBeCompacted()));
    if (ended) {
      balance.ifPresent(BalanceCheck::endTick);
    }
  }

  public long missingNegatives() {
    return negatives.map(NegativeCheck::missing).orElse(0L);
  }

  public void report(Findings findings) {
    model.targets.report(findings);
    balance.ifPresent(check -> check.report(findings));
    leaks.report(findings);
    fanouts.report(findings);
    features.ifPresent(check -> check.report(findings));
    mirror.ifPresent(changes -> changes.report(findings));
    negatives.ifPresent(check -> check.report(findings));
    lateTargets.report(findings);
  }
}
