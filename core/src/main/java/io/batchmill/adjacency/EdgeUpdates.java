package io.batchmill.adjacency;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A table of edge adds and deletes. Each row changes the edges of one node in one {@link EdgeSet},
 * which it names by number.
 */
public record EdgeUpdates(Table table) {
  public static final int ADD = 0;

  /** Removes the node's edges that have this relation and neighbour. */
  public static final int DELETE = 1;

  /** Removes only those of them that also have this edge id. */
  public static final int DELETE_BY_ID = 2;

  // Columns 0 and 1 are the time and the input position, as in a RowBlock.
  private static final int OPERATION = 2;
  private static final int EDGE_SET = 3;
  private static final int NODE = 4;
  private static final int NEIGHBOUR = 5;
  private static final int RELATION = 6;
  private static final int ID = 7;
  private static final int WEIGHT = 8;
  private static final int FIRST_EXPORTED = 9;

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

  /** Makes updates of one edge set in which only the node and the time are not 0. */
  public static EdgeUpdates ofNodes(int operation, int edgeSet, Column nodes, Column times) {
    Column zeros = Column.constant(nodes.size(), 0);
    return of(
        times,
        zeros,
        Column.constant(nodes.size(), operation),
        Column.constant(nodes.size(), edgeSet),
        nodes,
        zeros,
        zeros,
        zeros,
        zeros);
  }

  /** Makes adds that hold all that is stored of some {@link EdgeRows}. */
  static EdgeUpdates exported(int edgeSet, Table rows) {
    EdgeUpdates adds =
        ofNodes(ADD, edgeSet, rows.column(EdgeRows.NODE), EdgeField.TIME.columnIn(rows));
    for (EdgeField field : EdgeField.values()) {
      adds = adds.with(field, field.columnIn(rows));
    }
    Table table = adds.table;
    for (int column = EdgeRows.SEQUENCE; column < EdgeRows.NODE; column++) {
      table = table.withColumnAppended(rows.column(column));
    }
    return new EdgeUpdates(table.withLists(rows.lists()));
  }

  boolean isExported() {
    return table.columns().size() > FIRST_EXPORTED;
  }

  /** Returns the updates as {@link EdgeRows}. */
  Table toRows() {
    Table rows = EdgeField.tableOf(this::field);
    for (int i = 0; i < EdgeRows.NODE - EdgeRows.SEQUENCE; i++) {
      rows =
          rows.withColumnAppended(
              isExported() ? table.column(FIRST_EXPORTED + i) : Column.constant(size(), 0));
    }
    return rows.withColumnAppended(nodes()).withLists(table.lists());
  }

  public int size() {
    return table.size();
  }

  /** Groups the updates by the shard of their node, each group in input order. */
  public Map<Integer, EdgeUpdates> byShard(int shards) {
    return byShardOf(nodes(), shards);
  }

  /** Groups the updates by the shard of a node in another column. */
  public Map<Integer, EdgeUpdates> byShardOf(Column nodes, int shards) {
    int[] order = RowBlock.inputOrder(table);
    long[] shardOfEach = new long[order.length];
    for (int i = 0; i < order.length; i++) {
      shardOfEach[i] = GraphStore.shardOf(nodes.get(order[i]), shards);
    }
    Map<Integer, EdgeUpdates> parts = new TreeMap<>();
    Table.group(order, shardOfEach)
        .forEach((shard, rows) -> parts.put(shard, new EdgeUpdates(table.select(rows))));
    return parts;
  }

  public Column operations() {
    return table.column(OPERATION);
  }

  int operation(int row) {
    return operations().getInt(row);
  }

  Map<Integer, EdgeUpdates> byEdgeSet() {
    if (edgeSets().isConstant()) {
      return Map.of(edgeSets().getInt(0), this);
    }
    Map<Integer, EdgeUpdates> parts = new TreeMap<>();
    table
        .groupBy(edgeSets()::getInt)
        .forEach((edgeSet, part) -> parts.put(edgeSet, new EdgeUpdates(part)));
    return parts;
  }

  /** Returns a copy with 0 in the positions and in all other fields, which then take no space. */
  EdgeUpdates withOnly(Set<EdgeField> fields) {
    Column zeros = Column.constant(size(), 0);
    EdgeUpdates kept = new EdgeUpdates(table.with(RowBlock.POSITION, zeros));
    for (EdgeField field : EdgeField.values()) {
      kept = fields.contains(field) ? kept : kept.with(field, zeros);
    }
    return kept;
  }

  /** Gives each row a list of features, as the bits of floats. An empty one reads as zeros. */
  public EdgeUpdates withFeatures(ListColumn features) {
    return new EdgeUpdates(table.withLists(List.of(features)));
  }

  public EdgeUpdates with(EdgeField field, Column values) {
    return new EdgeUpdates(table.with(columnOf(field), values));
  }

  /** Leaves out the updates of the sets of nodes. */
  EdgeUpdates withoutNodes() {
    return new EdgeUpdates(
        table.where(EDGE_SET, number -> EdgeSetRole.of((int) number) != EdgeSetRole.NODES));
  }

  boolean hasDeletes() {
    return table.column(OPERATION).max() != ADD;
  }

  public Column edgeSets() {
    return table.column(EDGE_SET);
  }

  public Column nodes() {
    return table.column(NODE);
  }

  public Column field(EdgeField field) {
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
