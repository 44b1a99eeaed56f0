package io.batchmill.diagnosis;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.Splits;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.NegativeSettings;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Adds the warnings that apply only to graph feeds to a {@link FeedDiagnosis}. */
final class GraphDiagnosis {
  static final String TARGET_RELATION = "target relation";

  private final GraphFeed feed;
  private final GraphSettings graph;
  private final FeedDiagnosis diagnosis;

  GraphDiagnosis(GraphFeed feed, FeedDiagnosis diagnosis) {
    this.feed = feed;
    this.graph = feed.graph();
    this.diagnosis = diagnosis;
  }

  static boolean usesTimes(GraphSettings graph) {
    return graph.isTemporal()
        || graph.strategy().usesTimes()
        || graph.edgeFields().contains(EdgeField.TIME)
        || graph.trainFrom() != Long.MIN_VALUE;
  }

  void check() {
    if (graph.fanouts().hops() > 0) {
      checkHeldOutHistory();
      checkNeighbours();
    }
    if (diagnosis.ended()
        && diagnosis.count(Counts.ACCEPTED) > 0
        && diagnosis.count(Counts.BATCHED) + diagnosis.count(Counts.DROPPED) == 0) {
      diagnosis.warn(
          "no targets",
          "%s, so there are no batches; check %s",
          graph.targets().areSeparate() ? "no row of targets was accepted" : "no add is a target",
          graph.targets().areSeparate()
              ? "the rejected output, train-from and label-type"
              : graph.targets().haveValues() ? "the field label, and train-from" : "train-from");
    }
    checkFeatures();
    checkLabels();
    if (graph.negativeSampling().strategy() == NegativeSettings.Strategy.POPULAR
        && graph.isTemporal()
        && feed.settings().windows().isGlobal()) {
      diagnosis.warn(
          "popular",
          "popular negatives go by the degrees at the window's start, so with window: all they are uniform; set a window");
    }
    // Counts that were restored from an earlier release lack the wanted negatives.
    long wanted =
        Math.max(
            diagnosis.count(DiagnosticCounts.WANTED_NEGATIVES),
            graph.targets().areSeparate()
                ? 0
                : diagnosis.count(Counts.BATCHED)
                    * Collections.min(graph.negativeSampling().counts()));
    if (diagnosis.isEnough(diagnosis.count(Counts.BATCHES), FeedDiagnosis.MIN_BATCHES)
        && 2 * diagnosis.count("missing_negatives") > wanted) {
      diagnosis.warn(
          "missing negatives",
          "%,d of %,d negatives are missing, as too few nodes are not linked from their sources;"
              + " lower negatives",
          diagnosis.count("missing_negatives"),
          wanted);
    }
  }

  private void checkFeatures() {
    long missing = diagnosis.count("missing_features");
    long nodes = missing + diagnosis.count("known_features");
    if (diagnosis.isEnough(diagnosis.count(Counts.BATCHES), FeedDiagnosis.MIN_BATCHES)
        && missing > 0.9 * nodes) {
      diagnosis.warn(
          "missing features",
          "%,d of %,d sampled nodes have no features; check that node-features spells nodes as input does, and that its times are earlier",
          missing,
          nodes);
    }
  }

  private void checkLabels() {
    long late = diagnosis.count("late_labels");
    long kept = diagnosis.count(DiagnosticCounts.rowsOf(Splits.TRAIN));
    if (diagnosis.ended() && late > kept) {
      diagnosis.warn(
          "late labels",
          "%,d of %,d training targets were skipped, as their labels came after the next split began; move split-times later",
          late,
          late + kept);
    }
    if (graph.targets().areSeparate()
        && graph.schema().declared().isEmpty()
        && diagnosis.count(DiagnosticCounts.UNNAMED_TARGETS) > 0
        && diagnosis.count(DiagnosticCounts.UNNAMED_EDGES) == 0
        && diagnosis.count(DiagnosticCounts.NAMED_EDGES) > 0) {
      diagnosis.warn(
          TARGET_RELATION,
          "the edges name their relations and the targets do not, so no target hides its own edge; give the targets the field relation, or declare relations");
    }
  }

  private void checkHeldOutHistory() {
    if (feed.holdsOutEdges()
        && !feed.settings().splits().areNamedByRows()
        && graph.visibility() != GraphSettings.Visibility.WINDOW
        && graph.exclude() != GraphSettings.Exclude.PAIR) {
      diagnosis.warn(
          "held-out history",
          "splits holds out whole pairs, so a held-out pair never sees its own earlier edges while"
              + " a training pair does, and scores drop where pairs repeat; use split-times"
              + " in place of splits, or set exclude: pair");
    }
  }

  private void checkNeighbours() {
    Optional<GraphSchema.Relation> oneWay = relationFromATypeWithoutInEdges();
    if (oneWay.isPresent()) {
      diagnosis.warn(
          "no reverse",
          "nodes of the type %s never have neighbours, as no relation leads to them; set"
              + " relations.%s.reverse",
          graph.schema().nodeTypes().get(oneWay.get().srcType()),
          oneWay.get().name());
    } else if (diagnosis.count(DiagnosticCounts.UNTIMED) == 0 || !graph.isTemporal()) {
      for (int hop = 0; hop < graph.fanouts().hops() && hasFanout(hop); hop++) {
        long batches = diagnosis.count(DiagnosticCounts.batchesOfHop(hop));
        if (diagnosis.isEnough(batches, FeedDiagnosis.MIN_BATCHES)
            && diagnosis.count(DiagnosticCounts.edgesOfHop(hop)) == 0) {
          diagnosis.warn(
              "empty hop",
              "hop %d has no edge in any of %,d batches; %s",
              hop + 1,
              batches,
              remedyForEmptyHop(hop));
          return;
        }
      }
    }
  }

  private boolean hasFanout(int hop) {
    return graph.fanouts().lists().stream().anyMatch(fanouts -> fanouts.get(hop) != 0);
  }

  private String remedyForEmptyHop(int hop) {
    if (hop > 0) {
      return graph.undirected()
          ? "the hop before reached all there is, so shorten fanouts"
          : "neighbours are in-edges, so set undirected or a relation's reverse, or shorten"
              + " fanouts";
    }
    return graph.visibility() == GraphSettings.Visibility.WINDOW
        ? "a batch hides its own targets, so lower batch-size"
        : "visibility shows only earlier edges, so check the times and window, or set train-from";
  }

  private Optional<GraphSchema.Relation> relationFromATypeWithoutInEdges() {
    List<GraphSchema.Relation> relations =
        graph.undirected() ? List.of() : graph.schema().declared();
    return relations.stream()
        .filter(
            relation ->
                relations.stream().noneMatch(other -> other.dstType() == relation.srcType()))
        .findFirst();
  }
}
