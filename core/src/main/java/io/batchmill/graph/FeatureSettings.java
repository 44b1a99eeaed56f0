package io.batchmill.graph;

import io.batchmill.input.TimestampUnit;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which features a graph feed has.
 *
 * @param ofNodes one for each node type that has an input of features, in order of type
 * @param ofEdges null if the edges have none
 */
public record FeatureSettings(
    List<OfNodes> ofNodes, @Nullable FeatureWidth ofEdges, Delivery delivery)
    implements Serializable {
  /** Whether batches carry node features, or their readers look them up in a log of changes. */
  public enum Delivery {
    INLINE,
    MIRROR
  }

  /** The features of one node type. */
  public record OfNodes(int type, TimestampUnit timeUnit, FeatureWidth width)
      implements Serializable {}

  public boolean onNodes() {
    return !ofNodes.isEmpty();
  }

  public boolean onEdges() {
    return ofEdges != null;
  }

  public boolean areMirrored() {
    return delivery == Delivery.MIRROR;
  }
}
