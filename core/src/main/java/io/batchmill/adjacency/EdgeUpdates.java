package io.batchmill.adjacency;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Changes to the edges of nodes. A lane holds the edges that are drawn from together. */
public record EdgeUpdates(Table table) {
  public static final int ADD = 0;

  /** Removes the node's edges of one relation and neighbour. */
  public static final int DELETE = 1;

  public static final int DELETE_BY_ID = 2;

  // Time and position come first, as in every table of rows.
  private static final int OPERATION = 2;
  private static final int LANE = 3;
  private static final int NODE = 4;
  private static final int NEIGHBOUR = 5;
  private static final int RELATION = 6;
  private static final int ID = 7;
  private static final int WEIGHT = 8;

  public static EdgeUpdates of(
      Column times,
      Column positions,
      Column operations,
      Column edgeSets,
      Column nodes,
      Column neighbours,
      Column relations,
      Column ids,
      Column weights) {
    return new EdgeUpdates(
        Table.of(
            times, positions, operations, edgeSets, nodes, neighbours, relations, ids, weights));
  }

  /** Takes a table that starts with a column for each field. */
  static EdgeUpdates adds(int edgeSet, Column nodes, Table edges) {
    return of(
        EdgeField.TIME.in(edges),
        Column.constant(nodes.size(), 0),
        Column.constant(nodes.size(), ADD),
        Column.constant(nodes.size(), edgeSet),
        nodes,
        EdgeField.NEIGHBOUR.in(edges),
        EdgeField.RELATION.in(edges),
        EdgeField.ID.in(edges),
        EdgeField.WEIGHT.in(edges));
  }

  public int size() {
    return table.size();
  }

  /** The updates of each shard that has any, in input order. */
  public Map<Integer, EdgeUpdates> byShard(int shards) {
    Column nodes = nodes();
    int[] order = RowBlock.inputOrder(table);
    long[] shardOfEach = new long[order.length];
    for (int i = 0; i < order.length; i++) {
      shardOfEach[i] = GraphShard.of(nodes.get(order[i]), shards);
    }
    Map<Integer, EdgeUpdates> parts = new TreeMap<>();
    Table.group(order, shardOfEach)
        .forEach((shard, rows) -> parts.put(shard, new EdgeUpdates(table.select(rows))));
    return parts;
  }

  int operation(int row) {
    return table.column(OPERATION).getInt(row);
  }

  Map<Integer, EdgeUpdates> byLane() {
    if (lanes().isConstant()) {
      return Map.of(lanes().getInt(0), this);
    }
    Map<Integer, EdgeUpdates> parts = new TreeMap<>();
    table
        .groupBy(lanes()::getInt)
        .forEach((edgeSet, part) -> parts.put(edgeSet, new EdgeUpdates(part)));
    return parts;
  }

  /** The same without positions, and with 0 in all other fields than these. */
  EdgeUpdates keeping(Set<EdgeField> fields) {
    Column zeros = Column.constant(size(), 0);
    EdgeUpdates kept = new EdgeUpdates(table.with(RowBlock.POSITION, zeros));
    for (EdgeField field : EdgeField.values()) {
      kept = fields.contains(field) ? kept : kept.with(field, zeros);
    }
    return kept;
  }

  EdgeUpdates with(EdgeField field, Column values) {
    return new EdgeUpdates(table.with(columnOf(field), values));
  }

  EdgeUpdates select(int[] rows) {
    return new EdgeUpdates(table.select(rows));
  }

  boolean hasDeletes() {
    return table.column(OPERATION).max() != ADD;
  }

  Column lanes() {
    return table.column(LANE);
  }

  Column nodes() {
    return table.column(NODE);
  }

  Column field(EdgeField field) {
    return table.column(columnOf(field));
  }

  private static int columnOf(EdgeField field) {
    return switch (field) {
      case NEIGHBOUR -> NEIGHBOUR;
      case RELATION -> RELATION;
      case ID -> ID;
      case WEIGHT -> WEIGHT;
      case TIME -> RowBlock.TIME;
    };
  }
}
