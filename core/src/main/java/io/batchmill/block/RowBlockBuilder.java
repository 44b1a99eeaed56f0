package io.batchmill.block;

import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.dictionary.KeyOccurrences;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects the rows of one block, and the distinct dictionary keys that occur in them. */
public final class RowBlockBuilder {
  private final long[] row;
  private final ColumnBuilder[] columns;
  private final IntArrayList[] listStarts;
  private final ColumnBuilder[] listValues;
  private final KeyOccurrences occurrences;
  private long tick;
  private int occurrenceCount;
  private int listValueCount;

  /**
   * The sizes to allocate for. A block usually resembles the one before, so it starts with that
   * one's sizes.
   */
  public record Capacity(int rows, int listValueCount, int keys) {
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
    listValues =
        Stream.generate(() -> new ColumnBuilder(capacity.listValueCount))
            .limit(listCount)
            .toArray(ColumnBuilder[]::new);
  }

  public void startRecord(long time, long position) {
    Arrays.fill(row, 0);
    row[RowBlock.TIME] = time;
    row[RowBlock.POSITION] = position;
  }

  /** Says which tick the block belongs to. */
  public RowBlockBuilder inTick(long ofRows) {
    tick = ofRows;
    return this;
  }

  public long tick() {
    return tick;
  }

  public long time() {
    return row[RowBlock.TIME];
  }

  public long position() {
    return row[RowBlock.POSITION];
  }

  /** Sets a column of the current row. One that is never set holds 0. */
  public void set(int column, long value) {
    row[column] = value;
  }

  public void addListValue(int list, long value) {
    listValues[list].add(value);
    listValueCount++;
  }

  /**
   * Records an occurrence of a dictionary key. Returns the key's index in this block, which is also
   * the index of its id in the dictionary's reply.
   *
   * @param addIfNew whether the dictionary adds the key if it is new, or only looks it up
   */
  public int key(int space, byte[] bytes, int from, int to, boolean addIfNew) {
    return occurrences.add(
        space,
        bytes,
        from,
        to,
        addIfNew ? row[RowBlock.TIME] : KeyOccurrences.LOOKUP_ONLY,
        position(),
        occurrenceCount++);
  }

  public int key(int space, byte[] bytes, boolean addIfNew) {
    return key(space, bytes, 0, bytes.length, addIfNew);
  }

  /** Ends the row. A record may make several, which then start from the same values. */
  public void endRow() {
    for (int c = 0; c < row.length; c++) {
      columns[c].add(row[c]);
    }
    for (int list = 0; list < listStarts.length; list++) {
      listStarts[list].add(listValues[list].size());
    }
  }

  public Capacity capacity() {
    return new Capacity(columns[0].size(), listValueCount, occurrences.size());
  }

  public int estimatedSize() {
    return Table.estimatedSize(columns[0].size(), listValueCount);
  }

  public Table table() {
    return new Table(
        Arrays.stream(columns).map(ColumnBuilder::build).toList(),
        IntStream.range(0, listStarts.length)
            .mapToObj(
                list -> new ListColumn(listStarts[list].toIntArray(), listValues[list].build()))
            .toList());
  }

  public BlockKeys keys(long tick, long blockId) {
    return occurrences.toKeys(tick, blockId);
  }
}
