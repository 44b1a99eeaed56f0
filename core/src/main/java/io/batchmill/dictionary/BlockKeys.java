package io.batchmill.dictionary;

import io.batchmill.columnar.Column;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.nio.charset.StandardCharsets;

/**
 * The {@link KeyOccurrences} of one block, in the form in which they are sent to the dictionary.
 */
public record BlockKeys(
    long tick,
    long blockId,
    byte[] bytes,
    Column starts,
    Column spaces,
    Column times,
    Column positions,
    Column ranks)
    implements WireWritable {
  public int size() {
    return spaces.size();
  }

  public String text(int key) {
    return new String(
        bytes,
        starts.getInt(key),
        starts.getInt(key + 1) - starts.getInt(key),
        StandardCharsets.UTF_8);
  }

  /** Each key's index in the table, or -1. */
  int[] findIn(KeyTable table) {
    return table.findAll(spaces, bytes, starts);
  }

  int findIn(KeyTable table, int key) {
    return table.find(spaces.getInt(key), bytes, starts.getInt(key), starts.getInt(key + 1));
  }

  void addTo(KeyOccurrences occurrences, int key) {
    occurrences.add(
        spaces.getInt(key),
        bytes,
        starts.getInt(key),
        starts.getInt(key + 1),
        times.get(key),
        positions.get(key),
        ranks.get(key));
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(tick)
        .putLong(blockId)
        .putBytes(bytes)
        .put(starts)
        .put(spaces)
        .put(times)
        .put(positions)
        .put(ranks);
  }

  public static BlockKeys read(WireReader in) {
    return new BlockKeys(
        in.getLong(),
        in.getLong(),
        in.getBytes(),
        Column.read(in),
        Column.read(in),
        Column.read(in),
        Column.read(in),
        Column.read(in));
  }
}
