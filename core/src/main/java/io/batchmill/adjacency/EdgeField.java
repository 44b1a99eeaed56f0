package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** What is kept about an edge. */
public enum EdgeField {
  NEIGHBOUR(0),
  RELATION(1),
  ID(2),
  /** The bits of a float. */
  WEIGHT(3),
  TIME(4);

  final int index;

  EdgeField(int index) {
    this.index = index;
  }

  /** The column of this field in a table that has one for each. */
  public Column in(Table edges) {
    return edges.column(index);
  }

  /** A table with one column for each field. */
  public static Table table(Function<EdgeField, Column> columnOf) {
    return new Table(Arrays.stream(values()).map(columnOf).toList(), List.of());
  }
}
