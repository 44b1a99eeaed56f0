package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.feed.InputDefinition;
import io.batchmill.feed.Splits;
import java.time.Instant;
import java.util.List;

/**
 * A node or a pair to predict, for {@link GraphBatches#attachRecords}. Its record's timestamp is
 * when it became known. Immutable.
 */
@PublicApi
public final class Target extends GraphRecord {
  private Target(RecordFields fields) {
    super(fields);
  }

  public static Target node(Object node) {
    return new Target(RecordFields.ofNode(node));
  }

  public static Target pair(Object src, Object dst) {
    return new Target(RecordFields.ofPair(src, dst));
  }

  /** The label is a number, or anything whose text names its class. */
  public Target withLabel(Object label) {
    return new Target(fields.with("label", label));
  }

  /** Gives the moment of the prediction, if that is before the record's timestamp. */
  public Target withAsOf(Instant asOf) {
    return new Target(fields.with("as-of", asOf));
  }

  public Target withId(long id) {
    return new Target(fields.with("id", id));
  }

  public Target withRelation(String relation) {
    return new Target(fields.with("relation", relation));
  }

  public Target withSplit(String split) {
    return new Target(fields.with(Splits.FIELD, split));
  }

  public Target withFeatures(float... features) {
    return new Target(fields.withFeatures(features));
  }

  @Override
  boolean belongsTo(InputDefinition input) {
    return input.path().equals(List.of("targets"));
  }
}
