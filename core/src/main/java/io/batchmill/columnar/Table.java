package io.batchmill.columnar;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** An immutable table of at least one column of integers and any number of columns of lists. */
public record Table(List<Column> columns, List<ListColumn> lists) implements WireWritable {
  public static Table of(Column... columns) {
    return new Table(List.of(columns), List.of());
  }

  /**
   * The rows of one or more tables with the same columns, in turn. A list that one lacks is empty.
   */
  public static Table concat(List<Table> parts) {
    Table first = parts.get(0);
    if (parts.size() == 1) {
      return first;
    }
    return new Table(
        IntStream.range(0, first.columns.size())
            .mapToObj(c -> Column.concat(parts.stream().map(part -> part.column(c)).toList()))
            .toList(),
        IntStream.range(0, parts.stream().mapToInt(part -> part.lists.size()).max().orElseThrow())
            .mapToObj(
                c -> ListColumn.concat(parts.stream().map(part -> part.listOrEmpty(c)).toList()))
            .toList());
  }

  public int size() {
    return column(0).size();
  }

  public Column column(int index) {
    return columns.get(index);
  }

  public ListColumn list(int index) {
    return lists.get(index);
  }

  /** Returns a list column, or empty lists if the table is from before there was such a column. */
  public ListColumn listOrEmpty(int index) {
    return index < lists.size() ? lists.get(index) : ListColumn.empty(size());
  }

  public Table with(int index, Column column) {
    List<Column> changed = new ArrayList<>(columns);
    changed.set(index, column);
    return new Table(changed, lists);
  }

  public Table withLists(List<ListColumn> others) {
    return new Table(columns, others);
  }

  /** Estimates the size in rows, counting eight list values as one row. */
  public int estimatedSize() {
    return estimatedSize(size(), lists.stream().mapToInt(list -> list.values().size()).sum());
  }

  public static int estimatedSize(int rows, int listValues) {
    return rows + listValues / 8;
  }

  public Table withColumnAppended(Column column) {
    List<Column> more = new ArrayList<>(columns);
    more.add(column);
    return new Table(more, lists);
  }

  public Table select(int[] rows) {
    return new Table(
        columns.stream().map(column -> column.select(rows)).toList(),
        lists.stream().map(list -> list.select(rows)).toList());
  }

  /**
   * Returns each row {@code r}, followed by the other table's row {@code r} if {@code chosen[r]} is
   * set. Both rows get this table's lists.
   */
  public Table interleave(Table other, boolean[] chosen) {
    int size = size();
    for (boolean isChosen : chosen) {
      size += isChosen ? 1 : 0;
    }
    List<Column> both = new ArrayList<>();
    for (int c = 0; c < columns.size(); c++) {
      both.add(column(c).interleave(other.column(c), chosen, size));
    }
    if (lists.isEmpty()) {
      return new Table(both, lists);
    }
    int[] rows =
        IntStream.range(0, size())
            .flatMap(row -> chosen[row] ? IntStream.of(row, row) : IntStream.of(row))
            .toArray();
    return new Table(both, lists.stream().map(list -> list.select(rows)).toList());
  }

  public Table filter(IntPredicate keep) {
    int[] rows = new int[size()];
    int kept = 0;
    for (int row = 0; row < rows.length; row++) {
      rows[kept] = row;
      kept += keep.test(row) ? 1 : 0;
    }
    return kept == rows.length ? this : select(Arrays.copyOf(rows, kept));
  }

  /** The rows whose value in a column passes a test. */
  public Table where(int column, LongPredicate keep) {
    Column values = column(column);
    return values.isConstant() && keep.test(values.min())
        ? this
        : filter(row -> keep.test(values.get(row)));
  }

  /** Passes on the rows in order, at most {@code maxRows} at a time. */
  public void forEachSlice(int maxRows, Consumer<Table> action) {
    for (int from = 0; from < size(); from += maxRows) {
      action.accept(
          size() <= maxRows
              ? this
              : select(IntStream.range(from, Math.min(size(), from + maxRows)).toArray()));
    }
  }

  /** The rows of each group in their present order, by ascending group. */
  public SortedMap<Integer, Table> groupBy(IntUnaryOperator groupOf) {
    SortedMap<Integer, Table> tables = new TreeMap<>();
    group(IndexSort.identity(size()), groupOf)
        .forEach((group, rows) -> tables.put(group, rows.length == size() ? this : select(rows)));
    return tables;
  }

  /** Sorts row numbers into groups, keeping their order within each. */
  public static SortedMap<Integer, int[]> group(int[] rows, IntUnaryOperator groupOf) {
    long[] keys = new long[rows.length];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = groupOf.applyAsInt(rows[i]);
    }
    return group(rows, keys);
  }

  /** Sorts row numbers into groups, where {@code keys[i]} is the group of {@code rows[i]}. */
  public static SortedMap<Integer, int[]> group(int[] rows, long[] keys) {
    int[] order = IndexSort.ascending(keys);
    SortedMap<Integer, int[]> groups = new TreeMap<>();
    for (int from = 0, to = 0; from < order.length; from = to) {
      long group = keys[order[from]];
      for (; to < order.length && keys[order[to]] == group; to++) {
        order[to] = rows[order[to]];
      }
      groups.put((int) group, Arrays.copyOfRange(order, from, to));
    }
    return groups;
  }

  @Override
  public void write(WireWriter out) {
    out.putAll(columns).putAll(lists);
  }

  public static Table read(WireReader in) {
    return new Table(in.getAll(Column::read), in.getAll(ListColumn::read));
  }
}
