package io.batchmill.graph;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Validates an edge record and writes it as a row of {@link EdgeColumns}. */
final class EdgeReader implements Feed.RowReader {
  private final GraphSettings graph;
  private final GraphSchema schema;
  private final Splits splits;
  private final NodeReader nodes;
  private final RelationReader relations;
  private final SplitChooser splitChooser;
  private final @Nullable FeatureReader featureReader;
  private final @Nullable TargetLabelReader labels;
  private final boolean readsWeights;
  private final boolean needsSplits;
  private final boolean hasTaskColumns;

  EdgeReader(GraphFeed feed) {
    this.graph = feed.graph();
    this.schema = graph.schema();
    this.splits = feed.settings().splits();
    this.nodes = new NodeReader(feed);
    this.relations = new RelationReader(schema, false);
    this.splitChooser = new SplitChooser(splits, nodes);
    FeatureWidth width = graph.features().ofEdges();
    this.featureReader = width == null ? null : new FeatureReader(feed, width);
    boolean areTargets = !graph.targets().areSeparate();
    this.labels = areTargets && graph.targets().haveValues() ? new TargetLabelReader(feed) : null;
    this.readsWeights =
        graph.strategy() == GraphSettings.Strategy.WEIGHTED
            || graph.edgeFields().contains(EdgeField.WEIGHT);
    this.needsSplits = areTargets || (feed.holdsOutEdges() && !splits.areNamedByRows());
    this.hasTaskColumns = graph.hasTaskColumns();
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    RelationReader.Relation relation = relations.read(fields);
    NodeReader.Node src = nodes.read(fields, "src", schema.srcType(relation.id()), counts);
    NodeReader.Node dst = nodes.read(fields, "dst", schema.dstType(relation.id()), counts);
    boolean isAdd = RowFields.isAdd(fields);
    boolean isContext = schema.isContext(relation.id());
    OptionalLong id = RowFields.id(fields);
    block.set(EdgeColumns.ID, id.orElse(block.position()));
    block.set(EdgeColumns.WEIGHT, readsWeights && isAdd ? Float.floatToIntBits(weight(fields)) : 0);
    // A delete that names no split holds for all, and those of the training split reach held-out
    // edges too.
    int split =
        needsSplits && !isContext && (isAdd || !splits.areNamedByRows())
            ? splitChooser.choose(fields, src, dst, block.time(), counts)
            : splits.train();
    block.set(RowBlock.SPLIT, split);
    block.set(
        EdgeColumns.OPERATION,
        isAdd ? EdgeUpdates.ADD : id.isPresent() ? EdgeUpdates.DELETE_BY_ID : EdgeUpdates.DELETE);
    if (hasTaskColumns) {
      readTaskColumns(fields, isAdd, isContext, split, block, counts);
    }
    if (graph.targets().areSeparate() && relation.key() != null) {
      counts.add(
          relation.isDefault() ? DiagnosticCounts.UNNAMED_EDGES : DiagnosticCounts.NAMED_EDGES, 1);
    }
    relation.write(block, isAdd);
    src.write(block, EdgeColumns.SRC, EdgeColumns.SRC_KEY, isAdd);
    dst.write(block, EdgeColumns.DST, EdgeColumns.DST_KEY, isAdd);
    block.endRow();
    return true;
  }

  private void readTaskColumns(
      Fields fields,
      boolean isAdd,
      boolean isContext,
      int split,
      RowBlockBuilder block,
      Counts counts)
      throws Rejection {
    float[] features =
        featureReader != null && isAdd
            ? featureReader.read(fields, !isContext, counts)
            : FeatureReader.NONE;
    block.set(EdgeColumns.AS_OF, block.time());
    block.set(EdgeColumns.LABEL, 1);
    if (labels != null) {
      boolean isTarget = isAdd && !isContext && block.time() >= graph.trainFrom();
      boolean hasLabel = isTarget && fields.text("label") != null;
      String label = hasLabel ? labels.read(fields, counts) : null;
      counts.add("unlabelled", isTarget && !hasLabel ? 1 : 0);
      if (label == null) {
        block.set(EdgeColumns.FLAGS, EdgeColumns.UNLABELLED);
      } else {
        labels.write(label, split, block, counts);
      }
    }
    if (featureReader != null) {
      featureReader.write(features, block);
    }
  }

  private float weight(Fields fields) throws Rejection {
    float weight = fields.real("weight", 1);
    if (graph.strategy() == GraphSettings.Strategy.WEIGHTED
        && (weight < 0 || !Float.isFinite(weight))) {
      throw new Rejection(
          "'weight' is "
              + Rejection.quote(fields.required("weight"))
              + ", and strategy: weighted needs a finite number, 0 or more");
    }
    return weight;
  }
}
