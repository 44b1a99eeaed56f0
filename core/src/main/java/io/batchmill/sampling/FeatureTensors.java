package io.batchmill.sampling;

import io.batchmill.batch.FloatRowsTensor;
import io.batchmill.batch.Tensor;
import io.batchmill.batch.WritableTensor;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import io.batchmill.graph.FeatureSettings;
import io.batchmill.graph.GraphFeed;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Lays out the features of a batch's nodes, edges and targets. */
record FeatureTensors(GraphFeed feed, PartialSubgraph subgraph) {
  void addTo(Map<String, String> metadata, Map<String, WritableTensor> tensors) {
    FeatureSettings features = feed.graph().features();
    if (features.areMirrored()) {
      FeatureMirror.describe(feed, subgraph, subgraph.nodeTypes().size(), metadata, tensors);
    } else if (features.onNodes()) {
      addNodes(tensors);
    }
    if (features.ofEdges() != null) {
      addEdges(features.ofEdges().in(subgraph.planned().rows().dictionary()), tensors);
    }
  }

  private void addNodes(Map<String, WritableTensor> tensors) {
    List<String> typeNames = feed.graph().schema().nodeTypes();
    Column types = subgraph.nodeTypes();
    SubgraphFeatures features = subgraph.nodeFeatures();
    int[] sourceOfNode = new int[types.size()];
    Arrays.fill(sourceOfNode, -1);
    for (int i = 0; i < features.positions().size(); i++) {
      sourceOfNode[features.positions().getInt(i)] = i;
    }
    for (FeatureSettings.OfNodes input : feed.graph().features().ofNodes()) {
      int[] sources = ofType(sourceOfNode, types, input.type());
      byte[] known = new byte[sources.length];
      for (int i = 0; i < known.length; i++) {
        known[i] = (byte) (sources[i] < 0 ? 0 : 1);
      }
      String suffix = typeNames.size() == 1 ? "" : "." + typeNames.get(input.type());
      tensors.put(
          "x" + suffix,
          new FloatRowsTensor(input.width().in(subgraph.planned().rows().dictionary()))
              .append(features.values(), sources));
      tensors.put(
          "x_known" + suffix,
          new Tensor(Tensor.Type.BOOL, new int[] {known.length}, ByteBuffer.wrap(known)));
    }
  }

  private static int[] ofType(int[] values, Column types, int type) {
    int[] kept = new int[values.length];
    int count = 0;
    for (int node = 0; node < values.length; node++) {
      kept[count] = values[node];
      count += types.get(node) == type ? 1 : 0;
    }
    return Arrays.copyOf(kept, count);
  }

  private void addEdges(int width, Map<String, WritableTensor> tensors) {
    FloatRowsTensor sampled = new FloatRowsTensor(width);
    subgraph.layers().stream()
        .skip(1)
        .forEach(hop -> sampled.append(hop.edgeFeatures(), IndexSort.identity(hop.from().length)));
    tensors.put("edge_attr", sampled);
    if (feed.batchesHaveLists()) {
      Table targets = subgraph.targets();
      tensors.put(
          "edge_label_attr",
          new FloatRowsTensor(width)
              .append(FloatLists.of(targets.list(0)), IndexSort.identity(targets.size())));
    }
  }
}
