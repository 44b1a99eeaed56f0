package io.batchmill.sampling;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.batch.Batch;
import io.batchmill.batch.ColumnTensor;
import io.batchmill.batch.ConcatenatedIntTensor;
import io.batchmill.batch.ConcatenatedLongTensor;
import io.batchmill.batch.CscLayout;
import io.batchmill.batch.EdgeIndexTensor;
import io.batchmill.batch.Tensor;
import io.batchmill.batch.WritableTensor;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.TargetSettings;
import io.batchmill.planner.PlannedBatch;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Lays a finished subgraph out as the tensors and metadata of a batch, under PyG's names. {@link
 * FeatureTensors} adds the features.
 */
public record GraphEncoder(GraphFeed feed) implements Serializable {
  public Batch encode(PartialSubgraph finished) {
    return encode(finished, tensors -> {});
  }

  Batch encode(PartialSubgraph finished, Consumer<Map<String, WritableTensor>> adjust) {
    PartialSubgraph subgraph = finished.withSeedNodes(feed.graph());
    PlannedBatch planned = subgraph.planned();
    Map<String, String> metadata = metadata(planned);
    Map<String, WritableTensor> tensors = tensors(subgraph);
    addEdges(subgraph, metadata, tensors);
    addTargets(subgraph, tensors);
    new FeatureTensors(feed, subgraph).addTo(metadata, tensors);
    adjust.accept(tensors);
    return planned.toBatch(feed, metadata, tensors);
  }

  private void addEdges(
      PartialSubgraph subgraph, Map<String, String> metadata, Map<String, WritableTensor> tensors) {
    List<SubgraphLayer> hops = subgraph.layers().subList(1, subgraph.layers().size());
    EdgeIndexTensor edges =
        new EdgeIndexTensor(
            hops.stream().map(SubgraphLayer::from).toList(),
            hops.stream().map(SubgraphLayer::starts).toList());
    switch (feed.graph().edgeLayout()) {
      case COO -> tensors.put("edge_index", edges);
      case CSC -> CscLayout.put(edges, metadata, tensors);
    }
  }

  private void addTargets(PartialSubgraph subgraph, Map<String, WritableTensor> tensors) {
    GraphSettings graph = feed.graph();
    TargetSettings settings = graph.targets();
    Table targets = subgraph.targets();
    if (!graph.predictsNodes()) {
      tensors.put(
          "edge_label_index",
          ConcatenatedIntTensor.of(
              List.of(subgraph.layers().get(0).from()), 2, subgraph.pairCount()));
    }
    if (settings.haveValues()) {
      tensors.put(
          graph.predictsNodes() ? "y" : "edge_label",
          settings.encoding().tensor(targets.column(EdgeColumns.LABEL)));
    } else if (settings.labelled()) {
      Column given = EdgeColumns.linkLabels(targets);
      float[] labels = new float[subgraph.pairCount()];
      for (int target = 0; target < given.size(); target++) {
        labels[target] = given.getInt(target);
      }
      tensors.put("edge_label", Tensor.of(labels, labels.length));
    }
    if (settings.areSeparate()
        || settings.task() != TargetSettings.Task.LINK
        || graph.edgeFields().contains(EdgeField.ID)) {
      tensors.put("target_id", vector(targets.column(EdgeColumns.ID)));
    }
    if (graph.isTemporal()) {
      tensors.put(
          graph.predictsNodes() ? "target_time" : "edge_label_time",
          vector(subgraph.timesOf(Column.range(0, subgraph.pairCount()))));
      List<int[]> pairs =
          subgraph.layers().stream().map(layer -> subgraph.pairsOf(layer.subgraphs())).toList();
      tensors.put("batch", ConcatenatedIntTensor.of(pairs, subgraph.firstPosition(pairs.size())));
    }
  }

  private Map<String, WritableTensor> tensors(PartialSubgraph subgraph) {
    GraphSettings graph = feed.graph();
    List<SubgraphLayer> layers = subgraph.layers();
    List<SubgraphLayer> hops = layers.subList(1, layers.size());

    Map<String, WritableTensor> tensors = new TreeMap<>();
    tensors.put(
        "n_id", ConcatenatedLongTensor.of(layers.stream().map(SubgraphLayer::nodes).toList()));

    tensors.put(
        "num_sampled_nodes",
        Tensor.of(
            layers.stream().mapToInt(layer -> layer.nodes().length).toArray(), layers.size()));
    tensors.put(
        "num_sampled_edges",
        Tensor.of(hops.stream().mapToInt(layer -> layer.from().length).toArray(), hops.size()));
    if (PartialSubgraph.relationCount(subgraph.planned()) > 1) {
      int[] relations = Column.concat(edgeColumns(hops, EdgeField.RELATION)).toInts();
      tensors.put("edge_type", Tensor.of(relations, relations.length));
    }
    if (graph.edgeFields().contains(EdgeField.ID)) {
      tensors.put("e_id", new ColumnTensor(edgeColumns(hops, EdgeField.ID)));
    }
    if (graph.edgeFields().contains(EdgeField.WEIGHT)) {
      float[] weights = Column.concat(edgeColumns(hops, EdgeField.WEIGHT)).toFloats();
      tensors.put("edge_weight", Tensor.of(weights, weights.length));
    }
    if (graph.edgeFields().contains(EdgeField.TIME)) {
      tensors.put("edge_time", new ColumnTensor(edgeColumns(hops, EdgeField.TIME)));
    }

    if (graph.schema().nodeTypes().size() > 1) {
      tensors.put("node_type", vector(subgraph.nodeTypes()));
    }
    return tensors;
  }

  private Map<String, String> metadata(PlannedBatch planned) {
    GraphSchema schema = feed.graph().schema();
    int relation = PartialSubgraph.relation(planned);
    Map<String, String> metadata = new TreeMap<>();
    TargetSettings targets = feed.graph().targets();
    if (targets.task() != TargetSettings.Task.LINK) {
      metadata.put("task", targets.task().name().toLowerCase(Locale.ROOT));
    }
    if (feed.graph().predictsNodes()) {
      metadata.put("target_type", schema.nodeTypes().get(targets.nodeType()));
      metadata.put("batch_size", Integer.toString(planned.rows().table().size()));
    } else {
      metadata.put(
          "relation",
          schema.declared().isEmpty()
              ? planned.rows().dictionary().name(relation)
              : schema.declared().get(relation).name());
      metadata.put("src_type", schema.nodeTypes().get(schema.srcType(relation)));
      metadata.put("dst_type", schema.nodeTypes().get(schema.dstType(relation)));
    }
    if (schema.nodeTypes().size() > 1) {
      ArrayNode names = JsonNodeFactory.instance.arrayNode();
      schema.nodeTypes().forEach(names::add);
      metadata.put("node_types", names.toString());
    }
    if (!schema.declared().isEmpty()) {
      metadata.put("edge_types", edgeTypes(schema));
    }
    return metadata;
  }

  /**
   * Lists each relation, by id, as a PyG edge type, so that a reader also knows the relations that
   * have no edges in this batch.
   */
  private static String edgeTypes(GraphSchema schema) {
    ArrayNode types = JsonNodeFactory.instance.arrayNode();
    for (GraphSchema.Relation relation : schema.declared()) {
      types
          .addArray()
          .add(schema.nodeTypes().get(relation.srcType()))
          .add(relation.name())
          .add(schema.nodeTypes().get(relation.dstType()));
    }
    return types.toString();
  }

  private static List<Column> edgeColumns(List<SubgraphLayer> hops, EdgeField field) {
    return hops.stream().map(layer -> field.columnIn(layer.edges())).toList();
  }

  private static WritableTensor vector(Column column) {
    return new ColumnTensor(List.of(column));
  }
}
