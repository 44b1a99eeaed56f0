package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * The features of those nodes of a batch that have any.
 *
 * @param positions each node's position in the batch, ascending
 * @param versions the hash that names each one's version, if the features are mirrored
 * @param values each one's features, if they are not
 */
public record SubgraphFeatures(Column positions, Column versions, FloatLists values)
    implements WireWritable {
  static final SubgraphFeatures NONE =
      new SubgraphFeatures(Column.constant(0, 0), Column.constant(0, 0), FloatLists.NONE);

  @Override
  public void write(WireWriter out) {
    out.put(positions).put(versions).put(values);
  }

  static SubgraphFeatures read(WireReader in) {
    return new SubgraphFeatures(Column.read(in), Column.read(in), FloatLists.read(in));
  }
}
