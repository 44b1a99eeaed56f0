package io.batchmill.adjacency;

import io.batchmill.window.Rows;
import io.batchmill.wire.Column;
import io.batchmill.wire.Table;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Changes to the edges of nodes. A lane holds the edges that are drawn from together. */
public record Updates(Table table) {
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

  public static Updates of(
      Column times,
      Column positions,
      Column operations,
      Column lanes,
      Column nodes,
      Column neighbours,
      Column relations,
      Column ids,
      Column weights) {
    return new Updates(
        Table.of(times, positions, operations, lanes, nodes, neighbours, relations, ids, weights));
  }

  /** Takes a table that starts with a column for each field. */
  static Updates adds(int lane, Column nodes, Table edges) {
    return of(
        EdgeField.TIME.in(edges),
        Column.constant(nodes.size(), 0),
        Column.constant(nodes.size(), ADD),
        Column.constant(nodes.size(), lane),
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
  public Map<Integer, Updates> byShard(int shards) {
    Column nodes = nodes();
    int[] order = Rows.inputOrder(table);
    long[] shardOfEach = new long[order.length];
    for (int i = 0; i < order.length; i++) {
      shardOfEach[i] = Shard.of(nodes.get(order[i]), shards);
    }
    Map<Integer, Updates> parts = new TreeMap<>();
    Table.group(order, shardOfEach)
        .forEach((shard, rows) -> parts.put(shard, new Updates(table.select(rows))));
    return parts;
  }

  int operation(int row) {
    return table.column(OPERATION).getInt(row);
  }

  Map<Integer, Updates> byLane() {
    if (lanes().isConstant()) {
      return Map.of(lanes().getInt(0), this);
    }
    Map<Integer, Updates> parts = new TreeMap<>();
    table.groupBy(lanes()::getInt).forEach((lane, part) -> parts.put(lane, new Updates(part)));
    return parts;
  }

  /** The same without positions, and with 0 in all other fields than these. */
  Updates keeping(Set<EdgeField> fields) {
    Column zeros = Column.constant(size(), 0);
    Updates kept = new Updates(table.with(Rows.POSITION, zeros));
    for (EdgeField field : EdgeField.values()) {
      kept = fields.contains(field) ? kept : kept.with(field, zeros);
    }
    return kept;
  }

  Updates with(EdgeField field, Column values) {
    return new Updates(table.with(columnOf(field), values));
  }

  Updates select(int[] rows) {
    return new Updates(table.select(rows));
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
      case TIME -> Rows.TIME;
    };
  }
}
