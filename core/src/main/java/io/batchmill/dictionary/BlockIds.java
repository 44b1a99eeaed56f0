package io.batchmill.dictionary;

import io.batchmill.columnar.Column;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * The dictionary's reply to the {@link BlockKeys} of one block.
 *
 * @param ids for each of the block's keys, its id or {@link #ABSENT}
 */
public record BlockIds(long tick, long blockId, int[] ids, DictionarySlice dictionary)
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
    out.putLong(tick).putLong(blockId).put(Column.of(ids)).put(dictionary);
  }

  public static BlockIds read(WireReader in) {
    long tick = in.getLong();
    long blockId = in.getLong();
    int[] ids = Column.read(in).toInts();
    if (in.version() == 1) {
      // That version also listed the keys that were new.
      Column.read(in);
    }
    return new BlockIds(tick, blockId, ids, DictionarySlice.read(in));
  }
}
