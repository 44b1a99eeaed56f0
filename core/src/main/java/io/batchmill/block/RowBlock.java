package io.batchmill.block;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Accepted rows of one tick. Every feed's table starts with the columns named here. */
public record RowBlock(long tick, Table table, DictionarySlice dictionary) implements WireWritable {
  public static final int TIME = 0;

  /** With the time, a row's place in input order. Only the pieces of one row share a position. */
  public static final int POSITION = 1;

  /** An index into the feed's splits. */
  public static final int SPLIT = 2;

  /** Rows share a batch only within a group: a relation, a bucket. */
  public static final int GROUP = 3;

  /** The first of a feed's own columns. */
  public static final int FIRST_FEED_COLUMN = 4;

  /** Orders rows by their partition or file, then by their number within it. */
  public static long position(int partition, long number) {
    return (long) partition << 44 | number;
  }

  public RowBlock with(Table changed) {
    return new RowBlock(tick, changed, dictionary);
  }

  /** Blocks of one tick as one, by a function that joins their tables. */
  public static RowBlock join(List<RowBlock> blocks, Function<List<Table>, Table> joinTables) {
    return new RowBlock(
        blocks.get(0).tick,
        joinTables.apply(blocks.stream().map(RowBlock::table).toList()),
        DictionarySlice.union(blocks.stream().map(RowBlock::dictionary).toList()));
  }

  /** Some rows of one group. */
  public RowBlock selectBatch(int[] rows) {
    return new RowBlock(
        tick, table.select(rows), dictionary.only(table.column(GROUP).getInt(rows[0])));
  }

  /** The size in rows, where the items of lists count as parts of a row. */
  public int weight() {
    return weight(
        table.size(), table.lists().stream().mapToInt(list -> list.values().size()).sum());
  }

  static int weight(int rows, int items) {
    return rows + items / 8;
  }

  /** Names a block for the trip of its keys through the dictionary. */
  public long blockId() {
    return table.column(POSITION).min();
  }

  /**
   * The rows of some blocks by time, then position, however they were cut and whichever came first.
   */
  public static Table inInputOrder(List<Table> blocks) {
    Table table =
        Table.concat(
            blocks.stream()
                .sorted(Comparator.comparingLong(block -> block.column(POSITION).min()))
                .toList());
    return isInInputOrder(table) ? table : table.select(inputOrder(table));
  }

  private static boolean isInInputOrder(Table table) {
    Column times = table.column(TIME);
    Column positions = table.column(POSITION);
    for (int row = 1, size = table.size(); row < size; row++) {
      if (times.get(row - 1) > times.get(row)
          || (times.get(row - 1) == times.get(row)
              && positions.get(row - 1) > positions.get(row))) {
        return false;
      }
    }
    return true;
  }

  /** A table's row numbers by time, then position. */
  public static int[] inputOrder(Table table) {
    if (isInInputOrder(table)) {
      return IndexSort.identity(table.size());
    }
    int[] byPosition = IndexSort.ascending(table.column(POSITION).toLongs());
    int[] order = IndexSort.ascending(table.column(TIME).select(byPosition).toLongs());
    for (int i = 0; i < order.length; i++) {
      order[i] = byPosition[order[i]];
    }
    return order;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(tick).put(table).put(dictionary);
  }

  public static RowBlock read(WireReader in) {
    return new RowBlock(in.getLong(), Table.read(in), DictionarySlice.read(in));
  }
}
