package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.feed.InputDefinition;
import java.util.List;

/** A change of a node's features, for {@link GraphBatches#attachRecords}. Immutable. */
@PublicApi
public final class NodeFeatures extends GraphRecord {
  private final String type;

  private NodeFeatures(String type, RecordFields fields) {
    super(fields.with("type", type));
    this.type = type;
  }

  /** Replaces the features of a node. Its type is {@code node} unless relations declare others. */
  public static NodeFeatures set(String type, Object node, float... features) {
    return new NodeFeatures(type, RecordFields.ofNode(node).withFeatures(features));
  }

  public static NodeFeatures delete(String type, Object node) {
    return new NodeFeatures(type, RecordFields.ofNode(node).with("op", "delete"));
  }

  @Override
  boolean belongsTo(InputDefinition input) {
    return input.path().equals(List.of("node-features", type));
  }
}
