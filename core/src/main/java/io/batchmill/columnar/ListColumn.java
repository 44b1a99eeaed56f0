package io.batchmill.columnar;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A column with a list of integers in each row. Row {@code r} has the values from {@code starts[r]}
 * up to {@code starts[r + 1]}.
 */
public record ListColumn(int[] starts, Column values) implements WireWritable {
  public static ListColumn empty(int rows) {
    return new ListColumn(new int[rows + 1], Column.constant(0, 0));
  }

  /** Where each row starts, and where the last one ends. */
  public static int[] starts(int rows, IntUnaryOperator lengthOf) {
    int[] starts = new int[rows + 1];
    for (int row = 0; row < rows; row++) {
      starts[row + 1] = Math.addExact(starts[row], lengthOf.applyAsInt(row));
    }
    return starts;
  }

  /** Computes the starts from an array of lengths, which saves a call per row. */
  public static int[] starts(int[] lengths) {
    int[] starts = new int[lengths.length + 1];
    for (int row = 0; row < lengths.length; row++) {
      starts[row + 1] = Math.addExact(starts[row], lengths[row]);
    }
    return starts;
  }

  public static ListColumn concat(List<ListColumn> parts) {
    Column lengths = Column.concat(parts.stream().map(ListColumn::lengths).toList());
    return new ListColumn(
        starts(lengths.toInts()), Column.concat(parts.stream().map(ListColumn::values).toList()));
  }

  public int rows() {
    return starts.length - 1;
  }

  public int length(int row) {
    return starts[row + 1] - starts[row];
  }

  public int maxLength() {
    return (int) lengths().max();
  }

  private Column lengths() {
    int[] lengths = new int[rows()];
    for (int row = 0; row < lengths.length; row++) {
      lengths[row] = length(row);
    }
    return Column.of(lengths);
  }

  public ListColumn select(int[] rows) {
    if (values.size() == 0) {
      return empty(rows.length);
    }
    int[] selected = new int[rows.length + 1];
    for (int i = 0; i < rows.length; i++) {
      selected[i + 1] = Math.addExact(selected[i], length(rows[i]));
    }
    int[] indexes = new int[selected[rows.length]];
    for (int i = 0; i < rows.length; i++) {
      for (int at = selected[i], from = starts[rows[i]]; at < selected[i + 1]; at++) {
        indexes[at] = from++;
      }
    }
    return new ListColumn(selected, values.select(indexes));
  }

  @Override
  public void write(WireWriter out) {
    out.put(lengths()).put(values);
  }

  public static ListColumn read(WireReader in) {
    return new ListColumn(starts(Column.read(in).toInts()), Column.read(in));
  }
}
