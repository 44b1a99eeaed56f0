package io.batchmill.window;

import io.batchmill.dictionary.Keys;
import io.batchmill.dictionary.Mentions;
import io.batchmill.wire.Ragged;
import io.batchmill.wire.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects the rows of one block, and the distinct keys that they mention. */
public final class BlockBuilder {
  private final long[] row;
  private final ColumnBuilder[] columns;
  private final IntArrayList[] listStarts;
  private final ColumnBuilder[] listItems;
  private final Mentions mentions;
  private int mentionCount;
  private int items;

  /**
   * What a block came to hold. The next one is likely to be much the same, and starts with that
   * room.
   */
  record Room(int rows, int items, int keys) {
    static final Room NONE = new Room(0, 0, 0);
  }

  BlockBuilder(int columnCount, int listCount, Room room) {
    mentions = new Mentions(room.keys);
    row = new long[columnCount];
    columns =
        Stream.generate(() -> new ColumnBuilder(room.rows))
            .limit(columnCount)
            .toArray(ColumnBuilder[]::new);
    listStarts =
        Stream.generate(() -> IntArrayList.of(0)).limit(listCount).toArray(IntArrayList[]::new);
    listItems =
        Stream.generate(() -> new ColumnBuilder(room.items))
            .limit(listCount)
            .toArray(ColumnBuilder[]::new);
  }

  void startRecord(long time, long position) {
    Arrays.fill(row, 0);
    row[Rows.TIME] = time;
    row[Rows.POSITION] = position;
  }

  public long position() {
    return row[Rows.POSITION];
  }

  /** Sets a column of the present row. One that is never set holds 0. */
  public void set(int column, long value) {
    row[column] = value;
  }

  public void addItem(int list, long value) {
    listItems[list].add(value);
    items++;
  }

  /**
   * The key's index in this block, which is also the index of its id in the dictionary's reply.
   *
   * @param adds whether the key is to be added if it is new, or only looked up
   */
  public int key(int space, byte[] bytes, int from, int to, boolean adds) {
    return mentions.add(
        space,
        bytes,
        from,
        to,
        adds ? row[Rows.TIME] : Mentions.LOOKUP,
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

  Room room() {
    return new Room(columns[0].size(), items, mentions.size());
  }

  int weight() {
    return Rows.weight(columns[0].size(), items);
  }

  Table table() {
    return new Table(
        Arrays.stream(columns).map(ColumnBuilder::build).toList(),
        IntStream.range(0, listStarts.length)
            .mapToObj(list -> new Ragged(listStarts[list].toIntArray(), listItems[list].build()))
            .toList());
  }

  Keys keys(long tick, long block) {
    return mentions.toKeys(tick, block);
  }
}
