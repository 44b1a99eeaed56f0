package io.batchmill.cli.check;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.FeatureSettings;
import io.batchmill.graph.FeatureWidth;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.TargetSettings;
import java.util.List;
import java.util.Set;

/** Estimates the bytes of a full graph batch, in the split that has the most negatives. */
final class GraphBatchSize {
  /** The edges assumed for a fanout of -1, since the graph's degrees are unknown. */
  private static final int ASSUMED_DEGREE = 20;

  private final GraphFeed feed;
  private final GraphSettings graph;
  private final int targets;
  private final double pairs;

  /** The most features of any node type. */
  private int nodeFeatures;

  private final int edgeFeatures;

  GraphBatchSize(GraphFeed feed, List<InputCheck> inputs) {
    this.feed = feed;
    this.graph = feed.graph();
    this.targets = feed.settings().batchSize();
    this.pairs = targets * (1.0 + graph.negatives());
    List<FeatureSettings.OfNodes> ofNodes = graph.features().ofNodes();
    for (int i = 0; i < ofNodes.size(); i++) {
      nodeFeatures = Math.max(nodeFeatures, width(ofNodes.get(i).width(), inputs.get(i + 1)));
    }
    FeatureWidth ofEdges = graph.features().ofEdges();
    this.edgeFeatures = ofEdges == null ? 0 : width(ofEdges, inputs.get(0));
  }

  private static int width(FeatureWidth width, InputCheck input) {
    return width.stated() > 0 ? width.stated() : Math.max(width.assumed(), input.sizes.getMax());
  }

  BatchSize estimate() {
    double frontier = seeds();
    double nodes = frontier;
    double edges = 0;
    for (int hop = 0; hop < graph.fanouts().hops(); hop++) {
      double fanout = 0;
      for (List<Integer> ofRelation : graph.fanouts().lists()) {
        fanout += ofRelation.get(hop) == Fanouts.ALL ? ASSUMED_DEGREE : ofRelation.get(hop);
      }
      frontier *= fanout;
      edges += frontier;
      nodes += frontier;
    }
    int position = nodes <= Short.MAX_VALUE ? 2 : 4;
    return new BatchSize(
        BatchSize.HEADER_BYTES
            + nodes * perNode(position)
            + edges * perEdge(position)
            + (isCsc() ? nodes - frontier : 0)
            + pairs * perPair(position)
            + (double) targets * perTarget(),
        targets,
        assumptions((long) nodes, (long) edges));
  }

  /** That layout has a count, usually of one byte, for each node that is expanded. */
  private boolean isCsc() {
    return graph.edgeLayout() == GraphSettings.EdgeLayout.CSC;
  }

  private double seeds() {
    if (graph.predictsNodes()) {
      return targets;
    }
    return graph.isTemporal() && !graph.sharesSources() ? 2 * pairs : targets + pairs;
  }

  private double perNode(int position) {
    double features =
        graph.features().areMirrored()
            ? 1.0 / Byte.SIZE
            : graph.features().onNodes() ? Float.BYTES * nodeFeatures + 1 : 0;
    return BatchSize.ID_BYTES
        + (graph.schema().nodeTypes().size() > 1 ? 1 : 0)
        + (graph.isTemporal() ? position : 0)
        + features;
  }

  private int perEdge(int position) {
    return (isCsc() ? 1 : 2) * position
        + (graph.schema().declared().size() > 1 ? 1 : 0)
        + Float.BYTES * edgeFeatures
        + graph.edgeFields().stream()
            .mapToInt(field -> field == EdgeField.WEIGHT ? Float.BYTES : Long.BYTES)
            .sum();
  }

  /** A target node counts as a pair here. */
  private int perPair(int position) {
    return (graph.predictsNodes() ? 0 : 2 * position)
        + (graph.targets().labelled() ? Float.BYTES : 0)
        + (graph.isTemporal() ? Long.BYTES : 0);
  }

  private int perTarget() {
    boolean hasId =
        graph.targets().areSeparate()
            || graph.targets().task() != TargetSettings.Task.LINK
            || graph.edgeFields().contains(EdgeField.ID);
    return (hasId ? Long.BYTES : 0) + (feed.batchesHaveLists() ? Float.BYTES * edgeFeatures : 0);
  }

  private String assumptions(long nodes, long edges) {
    boolean takesAll =
        graph.fanouts().lists().stream().anyMatch(list -> list.contains(Fanouts.ALL));
    List<Integer> negatives = graph.negativeSampling().counts();
    return "for "
        + ReportText.count(nodes, "node")
        + (graph.features().areMirrored()
            ? " with mirrored features"
            : withFeatures(graph.features().onNodes(), nodeFeatures))
        + " and "
        + ReportText.count(edges, "edge")
        + withFeatures(graph.features().onEdges(), edgeFeatures)
        + (Set.copyOf(negatives).size() > 1
            ? " in " + feed.settings().splits().names().get(negatives.indexOf(graph.negatives()))
            : "")
        + ", if no node repeats and each "
        + (takesAll
            ? "has " + ASSUMED_DEGREE + " neighbours; a hub makes it far larger"
            : "fills its fanout");
  }

  private static String withFeatures(boolean hasAny, int width) {
    if (!hasAny) {
      return "";
    }
    return width == 0
        ? " (without features, as there is no row to measure)"
        : " with " + ReportText.count(width, "feature");
  }
}
