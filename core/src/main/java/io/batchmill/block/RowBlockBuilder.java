package io.batchmill.block;

import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.dictionary.KeyOccurrences;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects the rows of one block, and the distinct keys that they mention. */
public final class RowBlockBuilder {
  private final long[] row;
  private final ColumnBuilder[] columns;
  private final IntArrayList[] listStarts;
  private final ColumnBuilder[] listItems;
  private final KeyOccurrences occurrences;
  private int mentionCount;
  private int items;

  /**
   * What a block came to hold. The next one is likely to be much the same, and starts with that
   * capacity.
   */
  public record Capacity(int rows, int items, int keys) {
    public static final Capacity NONE = new Capacity(0, 0, 0);
  }

  public RowBlockBuilder(int columnCount, int listCount, Capacity capacity) {
    occurrences = new KeyOccurrences(capacity.keys);
    row = new long[columnCount];
    columns =
        Stream.generate(() -> new ColumnBuilder(capacity.rows))
            .limit(columnCount)
            .toArray(ColumnBuilder[]::new);
    listStarts =
        Stream.generate(() -> IntArrayList.of(0)).limit(listCount).toArray(IntArrayList[]::new);
    listItems =
        Stream.generate(() -> new ColumnBuilder(capacity.items))
            .limit(listCount)
            .toArray(ColumnBuilder[]::new);
  }

  public void startRecord(long time, long position) {
    Arrays.fill(row, 0);
    row[RowBlock.TIME] = time;
    row[RowBlock.POSITION] = position;
  }

  public long position() {
    return row[RowBlock.POSITION];
  }

  /** Sets a column of the present row. One that is never set holds 0. */
  public void set(int column, long value) {
    row[column] = value;
  }

  public void addListValue(int list, long value) {
    listItems[list].add(value);
    items++;
  }

  /**
   * The key's index in this block, which is also the index of its id in the dictionary's reply.
   *
   * @param adds whether the key is to be added if it is new, or only looked up
   */
  public int key(int space, byte[] bytes, int from, int to, boolean adds) {
    return occurrences.add(
        space,
        bytes,
        from,
        to,
        adds ? row[RowBlock.TIME] : KeyOccurrences.LOOKUP,
        position(),
        mentionCount++);
  }

  public int key(int space, byte[] bytes, boolean adds) {
    return key(space, bytes, 0, bytes.length, adds);
  }

  /** Ends the row. A record may make several, which then start from the same values. */
  public void endRow() {
    for (int c = 0; c < row.length; c++) {
      columns[c].add(row[c]);
    }
    for (int list = 0; list < listStarts.length; list++) {
      listStarts[list].add(listItems[list].size());
    }
  }

  public Capacity capacity() {
    return new Capacity(columns[0].size(), items, occurrences.size());
  }

  public int weight() {
    return RowBlock.weight(columns[0].size(), items);
  }

  public Table table() {
    return new Table(
        Arrays.stream(columns).map(ColumnBuilder::build).toList(),
        IntStream.range(0, listStarts.length)
            .mapToObj(
                list -> new ListColumn(listStarts[list].toIntArray(), listItems[list].build()))
            .toList());
  }

  public BlockKeys keys(long tick, long block) {
    return occurrences.toKeys(tick, block);
  }
}
