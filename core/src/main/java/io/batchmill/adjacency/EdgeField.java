package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.kernel.FlatSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A value that the graph store can keep for each edge. */
public enum EdgeField {
  NEIGHBOUR(0),
  RELATION(1),
  ID(2),
  /** The weight, as the bits of a float. */
  WEIGHT(3),
  TIME(4);

  final int index;

  EdgeField(int index) {
    this.index = index;
  }

  /** Returns this field's index among the columns of a {@link FlatSegment}. */
  public int flatColumn() {
    return FlatSegment.NEIGHBOUR + index;
  }

  /** Returns this field's column of a table that {@link #tableOf} made. */
  public Column columnIn(Table edges) {
    return edges.column(index);
  }

  /** Makes a table with one column for each field. */
  public static Table tableOf(Function<EdgeField, Column> columnOf) {
    List<Column> columns = new ArrayList<>();
    for (EdgeField field : values()) {
      columns.add(columnOf.apply(field));
    }
    return new Table(columns, List.of());
  }
}
