package io.batchmill.sampling;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.batch.Batch;
import io.batchmill.batch.ConcatenatedIntTensor;
import io.batchmill.batch.Tensor;
import io.batchmill.batch.WritableTensor;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.planner.PlannedBatch;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Lays a finished subgraph out as the tensors and metadata of a batch, under PyG's names. Every
 * tensor of a graph batch is added in {@link #tensors}.
 */
public record GraphEncoder(GraphFeed feed) implements Serializable {
  public Batch encode(PartialSubgraph finished) {
    PartialSubgraph subgraph = finished.withSeedNodes(feed.graph());
    PlannedBatch planned = subgraph.planned();
    return planned.toBatch(feed, metadata(planned), tensors(subgraph));
  }

  private Map<String, WritableTensor> tensors(PartialSubgraph subgraph) {
    GraphSettings graph = feed.graph();
    List<SubgraphLayer> layers = subgraph.layers();
    List<SubgraphLayer> hops = layers.subList(1, layers.size());
    float[] labels = new float[subgraph.pairCount()];
    Arrays.fill(labels, 0, subgraph.targets().size(), 1);

    Map<String, WritableTensor> tensors = new TreeMap<>();
    tensors.put("n_id", nodeIds(layers));
    tensors.put("edge_index", edgeIndex(hops));
    tensors.put("edge_label_index", edgeIndex(layers.subList(0, 1)));
    tensors.put("edge_label", Tensor.of(labels, labels.length));
    tensors.put(
        "num_sampled_nodes",
        Tensor.of(
            layers.stream().mapToInt(layer -> layer.nodes().length).toArray(), layers.size()));
    tensors.put(
        "num_sampled_edges",
        Tensor.of(hops.stream().mapToInt(layer -> layer.from().length).toArray(), hops.size()));
    if (PartialSubgraph.relationCount(subgraph.planned()) > 1) {
      tensors.put("edge_type", vector(edgeColumn(hops, EdgeField.RELATION)));
    }
    if (graph.edgeFields().contains(EdgeField.ID)) {
      tensors.put("e_id", vector(edgeColumn(hops, EdgeField.ID)));
    }
    if (graph.edgeFields().contains(EdgeField.WEIGHT)) {
      float[] weights = edgeColumn(hops, EdgeField.WEIGHT).toFloats();
      tensors.put("edge_weight", Tensor.of(weights, weights.length));
    }
    if (graph.edgeFields().contains(EdgeField.TIME)) {
      tensors.put("edge_time", vector(edgeColumn(hops, EdgeField.TIME)));
    }
    if (graph.isTemporal()) {
      Column times = subgraph.targets().column(RowBlock.TIME);
      tensors.put(
          "edge_label_time",
          vector(Column.of(subgraph.pairCount(), pair -> times.get(subgraph.targetOf(pair)))));
      tensors.put(
          "batch", vector(Column.concat(layers.stream().map(SubgraphLayer::subgraphs).toList())));
    }
    if (graph.schema().nodeTypes().size() > 1) {
      tensors.put(
          "node_type", vector(Column.concat(layers.stream().map(SubgraphLayer::types).toList())));
    }
    return tensors;
  }

  private Map<String, String> metadata(PlannedBatch planned) {
    GraphSchema schema = feed.graph().schema();
    int relation = PartialSubgraph.relation(planned);
    Map<String, String> metadata = new TreeMap<>();
    metadata.put(
        "relation",
        schema.declared().isEmpty()
            ? planned.rows().dictionary().name(relation)
            : schema.declared().get(relation).name());
    metadata.put("src_type", schema.nodeTypes().get(schema.srcType(relation)));
    metadata.put("dst_type", schema.nodeTypes().get(schema.dstType(relation)));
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

  private static Tensor nodeIds(List<SubgraphLayer> layers) {
    LongArrayList ids =
        new LongArrayList(layers.stream().mapToInt(layer -> layer.nodes().length).sum());
    layers.forEach(layer -> ids.addElements(ids.size(), layer.nodes()));
    return Tensor.of(ids.elements(), ids.size());
  }

  private static WritableTensor edgeIndex(List<SubgraphLayer> layers) {
    int edges = layers.stream().mapToInt(layer -> layer.from().length).sum();
    return ConcatenatedIntTensor.of(
        Stream.concat(
                layers.stream().map(SubgraphLayer::from), layers.stream().map(SubgraphLayer::to))
            .toList(),
        2,
        edges);
  }

  private static Column edgeColumn(List<SubgraphLayer> hops, EdgeField field) {
    return Column.concat(hops.stream().map(layer -> field.columnIn(layer.edges())).toList());
  }

  private static Tensor vector(Column column) {
    return Tensor.of(column.toLongs(), column.size());
  }
}
