package io.batchmill.migration;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.state.StateStore;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * Reads the log that the negatives kept in format 1. It has one edge set for each relation, in
 * which a source's neighbours are <i>ordinals</i>: numbers that the dictionary gave the nodes of
 * each type. With dense ids, an ordinal is the id.
 */
public record ReleasedLinks(GraphFeed feed) implements Serializable {
  private static final int NODES_PER_MESSAGE = 1 << 16;

  /** Emits the live links and the updates that were waiting, and removes them from the state. */
  public void drain(Map<Integer, StateStore> stores, Path folder, Consumer<ShardUpdates> out) {
    GraphSettings graph = feed.graph();
    AdjacencySettings settings =
        AdjacencySettings.plain(feed.settings().windows(), graph.duplicates(), graph.retention());
    long[] nodeCounts =
        graph.nodeIds() == GraphSettings.NodeIds.DENSE
            ? ReleasedNodeCounts.of(graph.schema(), stores.values())
            : new long[0];
    try (GraphStore links =
        new GraphStore(settings, graph.shards(), stores, new SegmentFiles(folder))) {
      links.forEachEdge(edges -> send(edges, GraphStore.IMPORT_TICK, out));
      links.takePending((updates, tick) -> send(updates, tick, out));
      links.forget();
    }
    for (int type = 0; type < nodeCounts.length; type++) {
      for (long first = 0; first < nodeCounts[type]; first += NODES_PER_MESSAGE) {
        int count = (int) Math.min(NODES_PER_MESSAGE, nodeCounts[type] - first);
        sendNodes(feed, type, Column.range(first, count), out);
      }
    }
  }

  /** Nodes of format 1 have no time, and count as having always been there. */
  static void sendNodes(GraphFeed feed, int type, Column ids, Consumer<ShardUpdates> out) {
    EdgeUpdates nodes =
        EdgeUpdates.ofNodes(
            EdgeUpdates.ADD,
            EdgeSetRole.NODES.edgeSet(type),
            ids,
            Column.constant(ids.size(), Long.MIN_VALUE));
    ShardUpdates.emit(nodes.byShard(feed.graph().shards()), GraphStore.IMPORT_TICK, out);
  }

  private void send(EdgeUpdates links, long tick, Consumer<ShardUpdates> out) {
    if (feed.graph().nodeIds() == GraphSettings.NodeIds.DENSE) {
      sendWithIds(feed, links, tick, out);
    } else {
      ShardUpdates.emit(
          links.byShardOf(links.field(EdgeField.NEIGHBOUR), feed.graph().shards()), tick, out);
    }
  }

  /** Sends links whose neighbours are ids to the store. */
  static void sendWithIds(
      GraphFeed feed, EdgeUpdates links, long tick, Consumer<ShardUpdates> out) {
    GraphSchema schema = feed.graph().schema();
    Column relations = links.edgeSets();
    Column src = links.nodes();
    Column dst = links.field(EdgeField.NEIGHBOUR);
    Column[] columns = new Column[EdgeColumns.COLUMNS];
    Arrays.fill(columns, Column.constant(links.size(), 0));
    columns[RowBlock.TIME] = links.field(EdgeField.TIME);
    columns[RowBlock.POSITION] = links.table().column(RowBlock.POSITION);
    columns[EdgeColumns.RELATION] = relations;
    columns[EdgeColumns.OPERATION] = links.operations();
    columns[EdgeColumns.SRC] = src;
    columns[EdgeColumns.DST] = dst;
    columns[EdgeColumns.ID] = links.field(EdgeField.ID);
    // The log has an undirected edge at both of its ends, and only one copy is imported.
    IntPredicate isMirrorImage =
        row -> {
          int relation = relations.getInt(row);
          return schema.reverse(relation) != GraphSchema.NONE
              ? links.field(EdgeField.RELATION).get(row) != relation
              : feed.graph().undirected()
                  && schema.hasOneNodeType(relation)
                  && src.get(row) > dst.get(row);
        };
    Table edges = Table.of(columns).filter(isMirrorImage.negate());
    ShardUpdates.emit(new GraphLayout(feed).importedLinks(edges), tick, out);
  }
}
