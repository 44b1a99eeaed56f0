package io.batchmill.graph;

import io.batchmill.feed.InputDefinition;
import io.batchmill.input.TimestampUnit;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.List;

/** Reads the keys on the features of a graph's nodes and edges. */
final class FeatureOptions {
  static final String KEY = "node-features";

  private FeatureOptions() {}

  static FeatureSettings read(OptionReader feed, GraphSchema schema, boolean onEdges) {
    feed.describe(KEY, "Node types, each with the keys of `input` and `feature-count`", "");
    OptionReader inputs = feed.mapping(KEY);
    for (String type : inputs.keys()) {
      if (!schema.nodeTypes().contains(type)) {
        throw inputs.error(
            type,
            "is no node type; put each input under one of "
                + String.join(", ", schema.nodeTypes())
                + ", as in {"
                + schema.nodeTypes().get(0)
                + ": {file: features.csv}}");
      }
    }
    if (inputs.keys().size() >= InputDefinition.MAX_OTHERS) {
      throw feed.error(KEY, "may have at most " + (InputDefinition.MAX_OTHERS - 1) + " node types");
    }
    List<FeatureSettings.OfNodes> ofNodes = new ArrayList<>();
    for (String type : schema.nodeTypes()) {
      if (inputs.keys().contains(type)) {
        OptionReader input = inputs.mapping(type);
        ofNodes.add(
            new FeatureSettings.OfNodes(
                schema.nodeTypes().indexOf(type),
                input.choice("time-unit", TimestampUnit.MS),
                FeatureWidth.read("features:" + type, input, input)));
      }
    }
    if (!onEdges && feed.mapping("input").mapping("fields").keys().contains("features")) {
      throw feed.mapping("input")
          .mapping("fields")
          .error("features", "is read only with features among edge-fields");
    }
    feed.describe("feature-count", "A number", "That of the first edge");
    if (!onEdges && feed.has("feature-count")) {
      throw feed.error(
          "feature-count",
          "is for edges, and needs features among edge-fields; that of nodes goes under " + KEY);
    }
    FeatureSettings.Delivery delivery =
        feed.choice("feature-delivery", FeatureSettings.Delivery.INLINE);
    if (delivery == FeatureSettings.Delivery.MIRROR && ofNodes.isEmpty()) {
      throw feed.error("feature-delivery", "mirror needs " + KEY);
    }
    return new FeatureSettings(
        ofNodes,
        onEdges ? FeatureWidth.read("edge-features", feed, feed.mapping("input")) : null,
        delivery);
  }
}
