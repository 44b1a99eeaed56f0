package io.batchmill.sampling;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/** A hash table that remembers where each node of one subgraph occurred first. */
final class NodeTable {
  /** A table of up to this many slots is kept sparse, because it fits the fastest cache anyway. */
  private static final int MAX_SPARSE_SLOTS = 1 << 12;

  /** An entry's index plus one, or 0 in a free slot. */
  private int[] slots = {};

  private long[] ids = {};
  private int[] types = {};
  private int[] firsts = {};
  private int slotCount;
  private int size;

  /** Empties the table, and makes room for some nodes. */
  void reset(int capacity) {
    slotCount =
        Math.toIntExact(Math.max(2L * capacity, Math.min(16L * capacity, MAX_SPARSE_SLOTS)));
    if (slotCount > slots.length) {
      slots = new int[slotCount];
    } else {
      Arrays.fill(slots, 0, slotCount, 0);
    }
    ids = LongArrays.grow(ids, capacity, 0);
    types = IntArrays.grow(types, capacity, 0);
    firsts = IntArrays.grow(firsts, capacity, 0);
    size = 0;
  }

  int size() {
    return size;
  }

  /** Notes that a node occurs at an index, and returns the index at which it occurred first. */
  int firstOf(long id, int type, int index) {
    long hash = (id + type * 0xD1B54A32D192ED03L) * 0x9E3779B97F4A7C15L;
    int slot = (int) (((hash >>> 32) * slotCount) >>> 32);
    for (int entry = slots[slot]; entry != 0; entry = slots[slot]) {
      if (ids[entry - 1] == id && types[entry - 1] == type) {
        return firsts[entry - 1];
      }
      slot = slot + 1 == slotCount ? 0 : slot + 1;
    }
    ids[size] = id;
    types[size] = type;
    firsts[size] = index;
    slots[slot] = ++size;
    return index;
  }
}
