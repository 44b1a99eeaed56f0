package io.batchmill.sampling;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.batch.Note;
import io.batchmill.batch.Tensor;
import io.batchmill.batch.WritableTensor;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.FloatLists;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/**
 * Implements {@code feature-delivery: mirror}. It turns each change of a node's features into a
 * note, and tells a batch's reader how to find the versions that the job has read.
 */
public record FeatureMirror(GraphFeed feed, Consumer<Note> publish)
    implements GraphStore.FeatureListener {
  @Override
  public void accept(long tick, EdgeUpdates rows, IntToLongFunction until) {
    String type =
        feed.graph().schema().nodeTypes().get(EdgeSetRole.indexOf(rows.edgeSets().getInt(0)));
    FloatLists features = FloatLists.of(rows.table().list(0));
    for (int row = 0; row < rows.size(); row++) {
      ByteBuffer bytes =
          ByteBuffer.allocate(Float.BYTES * features.length(row)).order(ByteOrder.LITTLE_ENDIAN);
      bytes.asFloatBuffer().put(features.values(), features.starts()[row], features.length(row));
      long node = rows.nodes().get(row);
      ObjectNode change =
          JsonNodeFactory.instance
              .objectNode()
              .put("type", type)
              .put("node", node)
              .put("tick", tick)
              .put("time", rows.field(EdgeField.TIME).get(row))
              .put("version", rows.field(EdgeField.ID).get(row))
              .put("features", bytes.hasRemaining() ? bytes.array() : null);
      // The store forgets old versions, so a reader cannot work out which one ends a late row.
      boolean isOutdated = until.applyAsLong(row) != Long.MAX_VALUE;
      if (isOutdated) {
        change.put("until", until.applyAsLong(row));
      }
      // A compacted topic keeps the last record of a key, which must be the node's latest version.
      String key = (isOutdated ? "outdated:" : "latest:") + node + ":" + type;
      publish.accept(new Note(Note.Kind.FEATURES, key, change.toString()));
    }
  }

  /** Adds what a batch has in place of its node features. */
  static void describe(
      GraphFeed feed,
      PartialSubgraph subgraph,
      int nodeCount,
      Map<String, String> metadata,
      Map<String, WritableTensor> tensors) {
    SubgraphFeatures features = subgraph.nodeFeatures();
    byte[] known = new byte[(nodeCount + 7) / 8];
    long checksum = 0;
    for (int i = 0; i < features.positions().size(); i++) {
      int position = features.positions().getInt(i);
      known[position / 8] |= (byte) (1 << (position % 8));
      checksum += features.versions().get(i) * (2L * position + 1);
    }
    tensors.put(
        "x_known_bits",
        new Tensor(Tensor.Type.U8, new int[] {known.length}, ByteBuffer.wrap(known)));
    GraphSettings graph = feed.graph();
    RowBlock rows = subgraph.planned().rows();
    ObjectNode mirror = JsonNodeFactory.instance.objectNode();
    ObjectNode widths = mirror.putObject("widths");
    graph
        .features()
        .ofNodes()
        .forEach(
            input ->
                widths.put(
                    graph.schema().nodeTypes().get(input.type()),
                    input.width().in(rows.dictionary())));
    mirror.put(
        "last_tick",
        graph.visibility() == GraphSettings.Visibility.BEFORE_WINDOW
            ? feed.settings().windows().start(rows.tick()) - 1
            : rows.tick());
    mirror.put("history", new GraphLayout(feed).settings().history());
    mirror.put("checksum", checksum);
    metadata.put("feature_mirror", mirror.toString());
  }
}
