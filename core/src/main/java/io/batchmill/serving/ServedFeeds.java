package io.batchmill.serving;

import io.batchmill.feed.Splits;
import io.batchmill.graph.FeatureSettings;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.NegativeSettings;
import io.batchmill.graph.TargetSettings;
import io.batchmill.input.TimestampUnit;
import io.batchmill.labelled.Balance;
import java.util.List;

/**
 * Derives from a job's feed the feeds that answer requests: those of unlabelled targets, with no
 * splits and no negatives, and with inline features. All of them have the same store.
 */
final class ServedFeeds {
  static final String SPLIT = "serve";

  /**
   * Fewer shards make small updates and requests cheaper, and each merge longer. State depends on
   * it.
   */
  private static final int MAX_SHARDS = 16;

  private ServedFeeds() {}

  static GraphFeed ofNodes(GraphFeed job, int nodeType) {
    return derive(job, TargetSettings.Task.NODE, nodeType);
  }

  static GraphFeed ofPairs(GraphFeed job) {
    return derive(
        job,
        job.graph().targets().task() == TargetSettings.Task.EDGE
            ? TargetSettings.Task.EDGE
            : TargetSettings.Task.LINK,
        0);
  }

  private static GraphFeed derive(GraphFeed job, TargetSettings.Task task, int nodeType) {
    GraphSettings graph = job.graph();
    TargetSettings targets = graph.targets();
    // A request for the present may arrive just after a row of the next window.
    long history =
        graph.isTemporal() ? Math.max(targets.history(), job.settings().windows().length()) : 0;
    return new GraphFeed(
        job.settings().with(new Splits(List.of(Splits.TRAIN), List.of(1.0))),
        new GraphSettings(
            graph.schema(),
            graph.fanouts(),
            graph.undirected(),
            graph.nodeIds(),
            graph.duplicates(),
            graph.exclude(),
            new NegativeSettings(
                List.of(0), NegativeSettings.Check.EVER, NegativeSettings.Strategy.UNIFORM),
            graph.strategy(),
            // To the next window of a job, all that has been read is before it.
            graph.isTemporal() ? graph.visibility() : GraphSettings.Visibility.WINDOW,
            graph.retention(),
            Long.MIN_VALUE,
            graph.edgeFields(),
            Math.min(graph.shards(), MAX_SHARDS),
            new TargetSettings(
                task,
                TimestampUnit.MS,
                nodeType,
                false,
                targets.filter(),
                targets.encoding(),
                Balance.OFF,
                history,
                targets.excludesByRow()),
            new FeatureSettings(
                graph.features().ofNodes(),
                graph.features().ofEdges(),
                FeatureSettings.Delivery.INLINE),
            graph.lookBack(),
            false,
            graph.edgeLayout()));
  }
}
