package io.batchmill.graph;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.feed.Feed;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.random.Seeds;
import java.util.Arrays;
import java.util.List;

/** Validates a record of node features, and writes it as a row of {@link EdgeColumns}. */
final class NodeFeatureReader implements Feed.RowReader {
  static final FieldNames FIELD_NAMES =
      new FieldNames(List.of("node", "features", "op", "time"), List.of("node"));

  private final int type;
  private final NodeReader nodes;
  private final FeatureReader featureReader;

  NodeFeatureReader(GraphFeed feed, FeatureSettings.OfNodes settings) {
    this.type = settings.type();
    this.nodes = new NodeReader(feed);
    this.featureReader = new FeatureReader(feed, settings.width());
  }

  @Override
  public long timeIfAbsent(Fields fields) {
    return TimestampUnit.BEGINNING;
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    NodeReader.Node node = nodes.read(fields, "node", type, counts);
    boolean isAdd = RowFields.isAdd(fields);
    float[] features = isAdd ? featureReader.read(fields, true, counts) : FeatureReader.NONE;
    block.set(EdgeColumns.OPERATION, EdgeColumns.FEATURES);
    block.set(EdgeColumns.RELATION, type);
    block.set(
        EdgeColumns.ID,
        Seeds.derive(Seeds.derive(block.time(), block.position()), Arrays.hashCode(features)));
    // A delete must be kept even for a new node, as an older row may still come.
    node.write(block, EdgeColumns.SRC, EdgeColumns.SRC_KEY, true);
    node.write(block, EdgeColumns.DST, EdgeColumns.DST_KEY, true);
    featureReader.write(features, block);
    block.endRow();
    counts.add(GraphFeed.FEATURE_ROWS, 1);
    return true;
  }
}
