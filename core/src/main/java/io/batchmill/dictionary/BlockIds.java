package io.batchmill.dictionary;

import io.batchmill.columnar.Column;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * The dictionary's reply to the {@link BlockKeys} of one block.
 *
 * @param ids for each of the block's keys, its id or {@link #ABSENT}
 * @param added the indexes of the keys that are new in this tick. A new key is listed only for the
 *     block in which it occurs first
 */
public record BlockIds(long tick, long blockId, int[] ids, int[] added, DictionarySlice dictionary)
    implements WireWritable {
  public static final int ABSENT = -1;

  /** The ids for a column of key indexes. */
  public Column lookUp(Column keys) {
    if (keys.isConstant()) {
      return keys.map(key -> ids[key]);
    }
    int[] values = keys.toInts();
    for (int row = 0; row < values.length; row++) {
      values[row] = ids[values[row]];
    }
    return Column.of(values);
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(tick).putLong(blockId).put(Column.of(ids)).put(Column.of(added)).put(dictionary);
  }

  public static BlockIds read(WireReader in) {
    return new BlockIds(
        in.getLong(),
        in.getLong(),
        Column.read(in).toInts(),
        Column.read(in).toInts(),
        DictionarySlice.read(in));
  }
}
