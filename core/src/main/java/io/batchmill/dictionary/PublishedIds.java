package io.batchmill.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;

/** A copy of a job's dictionary, made from the entries that it publishes. Any thread may use it. */
public final class PublishedIds {
  private final List<String> spaces;
  private final KeyTable keys = new KeyTable();
  private final IntArrayList ids = new IntArrayList();
  private final int[] sizes;

  public PublishedIds(List<IdSpace> spaces) {
    this.spaces = spaces.stream().map(IdSpace::name).toList();
    this.sizes = new int[spaces.size()];
  }

  public synchronized void add(String space, String key, int id) {
    int index = spaces.indexOf(space);
    byte[] bytes = key.getBytes(UTF_8);
    if (index < 0) {
      throw new IllegalStateException(
          "the job's dictionary has the space " + space + ", which this job file does not make");
    }
    int entry = keys.add(index, bytes, 0, bytes.length);
    if (entry == ids.size()) {
      ids.add(id);
      sizes[index]++;
    } else if (ids.getInt(entry) != id) {
      throw new IllegalStateException(
          "the job's dictionary has given a key a second id, as after a new start of the job");
    }
  }

  /** Returns {@link BlockIds#ABSENT} for an unknown key. */
  public synchronized int idOf(String space, String key) {
    byte[] bytes = key.getBytes(UTF_8);
    return idOfEntry(keys.find(spaces.indexOf(space), bytes, 0, bytes.length));
  }

  /**
   * Looks only among the first entries, so that those which arrive meanwhile make no difference.
   */
  public synchronized int[] idsOf(BlockKeys block, int entries) {
    return Arrays.stream(block.findIn(keys))
        .map(entry -> idOfEntry(entry < entries ? entry : -1))
        .toArray();
  }

  private int idOfEntry(int entry) {
    return entry < 0 ? BlockIds.ABSENT : ids.getInt(entry);
  }

  public synchronized int size() {
    return ids.size();
  }

  public synchronized int size(String space) {
    return sizes[spaces.indexOf(space)];
  }

  /**
   * Returns a hash of the entries from one number up to another. Those of adjacent ranges add up.
   */
  public synchronized long checksum(int from, int to) {
    long sum = 0;
    for (int entry = from; entry < to; entry++) {
      String key =
          new String(
              keys.bytes(), keys.start(entry), keys.start(entry + 1) - keys.start(entry), UTF_8);
      sum += Seeds.derive(Seeds.derive(keys.space(entry), ids.getInt(entry)), key);
    }
    return sum;
  }
}
