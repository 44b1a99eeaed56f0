package io.batchmill.migration;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphSnapshot;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.Retention;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.columnar.Column;
import io.batchmill.graph.GraphFeed;
import io.batchmill.state.StateStore;
import io.batchmill.window.Windows;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads the log that mapped ordinals to as-is node ids in format 1, as one edge from each ordinal
 * to its id, and puts those ids into {@link ReleasedLinks}.
 */
public final class ReleasedNodeIds implements AutoCloseable {
  private final GraphFeed feed;
  private final GraphStore ids;

  /** Emits the nodes that had appeared. Those that were waiting come with their waiting links. */
  public ReleasedNodeIds(
      GraphFeed feed, Map<Integer, StateStore> stores, Path folder, Consumer<ShardUpdates> out) {
    this.feed = feed;
    AdjacencySettings settings =
        AdjacencySettings.plain(
            feed.settings().windows(), AdjacencySettings.Duplicates.KEEP, Retention.NONE);
    this.ids = new GraphStore(settings, feed.graph().shards(), stores, new SegmentFiles(folder));
    ids.forEachEdge(
        nodes ->
            ReleasedLinks.sendNodes(
                feed, nodes.edgeSets().getInt(0), nodes.field(EdgeField.NEIGHBOUR), out));
    ids.applyUpTo(Windows.END, none -> {});
    ids.forget();
  }

  public void translate(ShardUpdates message, Consumer<ShardUpdates> out) {
    EdgeUpdates links = message.updates();
    try (GraphSnapshot snapshot = ids.snapshot()) {
      Neighbourhoods ordinals =
          snapshot.neighbourhoods(
              links.field(EdgeField.NEIGHBOUR),
              links.edgeSets().map(feed.graph().schema()::dstType));
      Column neighbours =
          Column.of(
              links.size(),
              row -> {
                NodeEdges id = ordinals.edgesOf(row);
                return id.get(EdgeField.NEIGHBOUR, id.at(0));
              });
      ReleasedLinks.sendWithIds(
          feed, links.with(EdgeField.NEIGHBOUR, neighbours), message.tick(), out);
    }
  }

  @Override
  public void close() {
    ids.close();
  }
}
