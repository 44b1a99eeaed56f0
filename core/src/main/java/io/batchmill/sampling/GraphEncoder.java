package io.batchmill.sampling;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Elements;
import io.batchmill.batch.JoinedInts;
import io.batchmill.batch.Tensor;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.Schema;
import io.batchmill.plan.Ticket;
import io.batchmill.window.Rows;
import io.batchmill.wire.Column;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes a finished draft in PyG's layout. */
public record GraphEncoder(GraphFeed feed) implements Serializable {
  public Batch encode(Draft finished) {
    GraphSettings graph = feed.graph();
    Schema schema = graph.schema();
    Draft draft = finished.seeded(graph);
    Ticket ticket = draft.ticket();
    List<Layer> layers = draft.layers();
    List<Layer> hops = layers.subList(1, layers.size());
    float[] labels = new float[draft.pairs()];
    Arrays.fill(labels, 0, draft.targets().size(), 1);

    Map<String, Elements> tensors = new TreeMap<>();
    tensors.put("n_id", nodeIds(layers));
    tensors.put("edge_index", index(hops));
    tensors.put("edge_label_index", index(layers.subList(0, 1)));
    tensors.put("edge_label", Tensor.of(labels, labels.length));
    tensors.put(
        "num_sampled_nodes",
        Tensor.of(
            layers.stream().mapToInt(layer -> layer.nodes().length).toArray(), layers.size()));
    tensors.put(
        "num_sampled_edges",
        Tensor.of(hops.stream().mapToInt(layer -> layer.from().length).toArray(), hops.size()));
    if (Draft.relations(ticket) > 1) {
      tensors.put("edge_type", vector(field(hops, EdgeField.RELATION)));
    }
    if (graph.edgeFields().contains(EdgeField.ID)) {
      tensors.put("e_id", vector(field(hops, EdgeField.ID)));
    }
    if (graph.edgeFields().contains(EdgeField.WEIGHT)) {
      float[] weights = field(hops, EdgeField.WEIGHT).toFloats();
      tensors.put("edge_weight", Tensor.of(weights, weights.length));
    }
    if (graph.edgeFields().contains(EdgeField.TIME)) {
      tensors.put("edge_time", vector(field(hops, EdgeField.TIME)));
    }
    if (graph.isTemporal()) {
      Column times = draft.targets().column(Rows.TIME);
      tensors.put(
          "edge_label_time",
          vector(Column.of(draft.pairs(), pair -> times.get(draft.targetOf(pair)))));
      tensors.put("batch", vector(Column.concat(layers.stream().map(Layer::subgraphs).toList())));
    }

    int relation = Draft.relation(ticket);
    Map<String, String> metadata = new TreeMap<>();
    metadata.put(
        "relation",
        schema.declared().isEmpty()
            ? ticket.rows().excerpt().name(relation)
            : schema.declared().get(relation).name());
    metadata.put("src_type", schema.nodeTypes().get(schema.srcType(relation)));
    metadata.put("dst_type", schema.nodeTypes().get(schema.dstType(relation)));
    if (schema.nodeTypes().size() > 1) {
      ArrayNode names = JsonNodeFactory.instance.arrayNode();
      schema.nodeTypes().forEach(names::add);
      metadata.put("node_types", names.toString());
      tensors.put("node_type", vector(Column.concat(layers.stream().map(Layer::types).toList())));
    }
    if (!schema.declared().isEmpty()) {
      metadata.put("edge_types", edgeTypes(schema));
    }
    return ticket.toBatch(feed, metadata, tensors);
  }

  /**
   * Each relation, by id, as PyG names it, so that a reader can build relations without edges too.
   */
  private static String edgeTypes(Schema schema) {
    ArrayNode types = JsonNodeFactory.instance.arrayNode();
    for (Schema.Relation relation : schema.declared()) {
      types
          .addArray()
          .add(schema.nodeTypes().get(relation.srcType()))
          .add(relation.name())
          .add(schema.nodeTypes().get(relation.dstType()));
    }
    return types.toString();
  }

  private static Tensor nodeIds(List<Layer> layers) {
    LongArrayList ids =
        new LongArrayList(layers.stream().mapToInt(layer -> layer.nodes().length).sum());
    layers.forEach(layer -> ids.addElements(ids.size(), layer.nodes()));
    return Tensor.of(ids.elements(), ids.size());
  }

  private static Elements index(List<Layer> layers) {
    int edges = layers.stream().mapToInt(layer -> layer.from().length).sum();
    return JoinedInts.of(
        Stream.concat(layers.stream().map(Layer::from), layers.stream().map(Layer::to)).toList(),
        2,
        edges);
  }

  private static Column field(List<Layer> hops, EdgeField field) {
    return Column.concat(hops.stream().map(layer -> field.in(layer.edges())).toList());
  }

  private static Tensor vector(Column column) {
    return Tensor.of(column.toLongs(), column.size());
  }
}
