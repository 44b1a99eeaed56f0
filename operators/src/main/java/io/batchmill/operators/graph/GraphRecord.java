package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.feed.InputDefinition;
import java.util.Objects;
import java.util.stream.Stream;

/** An {@link Edge}, a node's {@link NodeFeatures} or a {@link Target}. Immutable. */
@PublicApi
public abstract sealed class GraphRecord permits Edge, NodeFeatures, Target {
  final RecordFields fields;

  GraphRecord(RecordFields fields) {
    this.fields = fields;
  }

  /** Whether the record is a row of this input. */
  abstract boolean belongsTo(InputDefinition input);

  /** It is the same for all records of one node, or of one pair in either direction. */
  int partitionHash() {
    return Stream.of("src", "dst", "node").map(fields::text).mapToInt(Objects::hashCode).sum();
  }

  @Override
  public String toString() {
    return fields.toString();
  }
}
