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

/**
 * A block of accepted rows that all belong to one tick. Every feed's table starts with the columns
 * that are named here.
 */
public record RowBlock(long tick, Table table, DictionarySlice dictionary) implements WireWritable {
  public static final int TIME = 0;

  /** Orders rows that have the same time. Rows share a position only if one record made them. */
  public static final int POSITION = 1;

  /** An index into the feed's splits. */
  public static final int SPLIT = 2;

  /** Rows share a batch only if they have the same group, such as a relation or a length bucket. */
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

  /** Merges blocks of one tick, using the given function to merge their tables. */
  public static RowBlock join(List<RowBlock> blocks, Function<List<Table>, Table> joinTables) {
    return new RowBlock(
        blocks.get(0).tick,
        joinTables.apply(blocks.stream().map(RowBlock::table).toList()),
        DictionarySlice.union(blocks.stream().map(RowBlock::dictionary).toList()));
  }

  /** Selects the rows of one batch, which must all have the same group. */
  public RowBlock selectBatch(int[] rows) {
    return with(table.select(rows)).asBatch();
  }

  /** Drops the names that a batch does not need. Its rows must all have the same group. */
  public RowBlock asBatch() {
    return new RowBlock(tick, table, dictionary.only(table.column(GROUP).getInt(0)));
  }

  public int estimatedSize() {
    return table.estimatedSize();
  }

  /** Identifies the block, so that the dictionary's reply can be matched with it. */
  public long blockId() {
    return table.column(POSITION).min();
  }

  /**
   * Merges tables and sorts the rows by time and then position, so that the result does not depend
   * on how the input was cut into blocks or on their order of arrival.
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
