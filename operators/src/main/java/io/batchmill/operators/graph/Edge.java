package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.feed.InputDefinition;
import io.batchmill.feed.Splits;

/** An add or a delete, for {@link GraphBatches}. Immutable. */
@PublicApi
public final class Edge extends GraphRecord {
  private Edge(RecordFields fields) {
    super(fields);
  }

  /** Node ids are integers or, with {@code node-ids: dense}, anything whose text names the node. */
  public static Edge add(Object src, Object dst) {
    return new Edge(RecordFields.ofPair(src, dst));
  }

  public static Edge delete(Object src, Object dst) {
    return new Edge(RecordFields.ofPair(src, dst).with("op", "delete"));
  }

  public Edge withRelation(String relation) {
    return new Edge(fields.with("relation", relation));
  }

  public Edge withId(long id) {
    return new Edge(fields.with("id", id));
  }

  public Edge withWeight(float weight) {
    return new Edge(fields.with("weight", weight));
  }

  /** Names the edge's split, for a feed that lists its splits by name. */
  public Edge withSplit(String split) {
    return new Edge(fields.with(Splits.FIELD, split));
  }

  /** For a feed with {@code features} among its {@code edge-fields}. */
  public Edge withFeatures(float... features) {
    return new Edge(fields.withFeatures(features));
  }

  /** For {@code task: edge}. The label is a number, or anything whose text names its class. */
  public Edge withLabel(Object label) {
    return new Edge(fields.with("label", label));
  }

  @Override
  boolean belongsTo(InputDefinition input) {
    return input.index() == 0;
  }
}
