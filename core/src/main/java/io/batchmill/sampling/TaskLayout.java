package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.FeatureResolver;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.NegativeSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Decides what a feed keeps in its store beside the edges of its {@link GraphLayout}: node
 * features, held-out pairs, and what its kind of negatives needs.
 */
record TaskLayout(GraphFeed feed) {
  /**
   * Returns the updates for a block.
   *
   * @param rows all its rows
   * @param edges its adds and deletes, in the training split unless they are held out
   */
  List<EdgeUpdates> updates(Table rows, Table edges) {
    GraphSettings graph = feed.graph();
    List<EdgeUpdates> updates = new ArrayList<>();
    if (graph.features().onNodes()) {
      updates.add(
          versions(
              rows.where(EdgeColumns.OPERATION, operation -> operation == EdgeColumns.FEATURES)));
    }
    if (HeldOutPairs.areStored(feed)) {
      Table targets = graph.targets().areSeparate() ? separateTargets(rows) : adds(edges);
      Table heldOut = targets.where(RowBlock.SPLIT, split -> !isTrain(split));
      updates.add(
          pairs(heldOut, EdgeColumns.SRC, graph.schema()::srcType, graph.schema()::dstType));
      updates.add(
          pairs(heldOut, EdgeColumns.DST, graph.schema()::dstType, graph.schema()::srcType));
    }
    if (graph.negatives() > 0) {
      addLinks(rows, edges, updates);
    }
    return updates;
  }

  private void addLinks(Table rows, Table edges, List<EdgeUpdates> updates) {
    NegativeSettings.Strategy strategy = feed.graph().negativeSampling().strategy();
    if (feed.graph().targets().areSeparate()) {
      Table links = separateTargets(rows).where(EdgeColumns.LABEL, label -> label == 1);
      addByEnd(links, EdgeColumns.SRC, EdgeSetRole.TARGET_LINKS, updates);
      if (strategy == NegativeSettings.Strategy.HISTORICAL) {
        addByEnd(
            feed.holdsOutEdges() ? links.where(RowBlock.SPLIT, this::isTrain) : links,
            EdgeColumns.SRC,
            EdgeSetRole.PAST_LINKS,
            updates);
      }
    }
    if (strategy != NegativeSettings.Strategy.UNIFORM) {
      Table training =
          edges
              .where(RowBlock.SPLIT, this::isTrain)
              .where(
                  EdgeColumns.RELATION,
                  relation -> !feed.graph().schema().isContext((int) relation));
      if (strategy == NegativeSettings.Strategy.POPULAR) {
        addByEnd(training, EdgeColumns.DST, EdgeSetRole.COUNTED, updates);
      } else {
        addByEnd(adds(training), EdgeColumns.SRC, EdgeSetRole.PAST_LINKS, updates);
      }
    }
  }

  private boolean isTrain(long split) {
    return split == feed.settings().splits().train();
  }

  private static Table adds(Table edges) {
    return edges.where(EdgeColumns.OPERATION, operation -> operation == EdgeUpdates.ADD);
  }

  /** Returns the rows from the input of targets, as adds at the moment of their prediction. */
  private static Table separateTargets(Table rows) {
    Table targets = rows.where(EdgeColumns.OPERATION, operation -> operation == EdgeColumns.TARGET);
    return targets
        .with(EdgeColumns.OPERATION, Column.constant(targets.size(), EdgeUpdates.ADD))
        .with(RowBlock.TIME, EdgeColumns.asOf(targets));
  }

  /** Files each edge under one end, and under both if either can be that end. */
  private void addByEnd(Table edges, int end, EdgeSetRole role, List<EdgeUpdates> updates) {
    updates.add(byEnd(edges, end, role));
    if (feed.graph().undirected()) {
      Table mirrored =
          edges.filter(
              row ->
                  edges.column(EdgeColumns.SRC).get(row) != edges.column(EdgeColumns.DST).get(row)
                      && feed.graph()
                          .schema()
                          .hasOneNodeType(edges.column(EdgeColumns.RELATION).getInt(row)));
      updates.add(
          byEnd(mirrored, end == EdgeColumns.SRC ? EdgeColumns.DST : EdgeColumns.SRC, role));
    }
  }

  private static EdgeUpdates byEnd(Table edges, int end, EdgeSetRole role) {
    Column relations = edges.column(EdgeColumns.RELATION);
    return GraphLayout.keyedBy(end, edges, relations, relations.map(role::edgeSet), false);
  }

  private static EdgeUpdates pairs(
      Table targets, int end, IntUnaryOperator typeOfEnd, IntUnaryOperator typeOfOtherEnd) {
    Column relations = targets.column(EdgeColumns.RELATION);
    return GraphLayout.keyedBy(
        end,
        targets,
        relations.map(typeOfOtherEnd),
        relations.map(typeOfEnd.andThen(EdgeSetRole.HELD_OUT_PAIRS::edgeSet)),
        false);
  }

  private static EdgeUpdates versions(Table rows) {
    Column zeros = Column.constant(rows.size(), 0);
    ListColumn features = rows.list(0);
    return EdgeUpdates.of(
            rows.column(RowBlock.TIME),
            rows.column(RowBlock.POSITION),
            Column.constant(rows.size(), EdgeUpdates.ADD),
            rows.column(EdgeColumns.RELATION).map(EdgeSetRole.FEATURES::edgeSet),
            rows.column(EdgeColumns.SRC),
            zeros,
            Column.of(
                rows.size(),
                row -> features.length(row) == 0 ? FeatureResolver.CLEARED : FeatureResolver.KNOWN),
            rows.column(EdgeColumns.ID),
            zeros)
        .withFeatures(features);
  }
}
