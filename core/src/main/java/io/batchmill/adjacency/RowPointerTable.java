package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.random.Seeds;

/**
 * Maps a node id to the range of its edges in a {@link GrowableCsr}, as {@code rowptr} does in a
 * plain CSR. It is an open-addressing hash table, so a lookup usually takes one cache miss. A range
 * is packed into a long, which {@link #start} and {@link #length} read.
 */
final class RowPointerTable {
  /** How many random loads one tight loop makes, so that their cache misses overlap. */
  private static final int LOADS_PER_PASS = 256;

  /** No range starts below this offset, so a packed range of 0 can mark a free slot. */
  static final int FIRST_OFFSET = 1;

  /** For each slot, a node id followed by its packed range. */
  private long[] entries = new long[2];

  /** For each slot, the offset up to which its range can grow without moving. */
  private int[] limits = new int[1];

  private int used;

  static int start(long range) {
    return (int) (range >>> 32);
  }

  static int length(long range) {
    return (int) range;
  }

  static int end(long range) {
    return start(range) + length(range);
  }

  int slots() {
    return limits.length;
  }

  int used() {
    return used;
  }

  long node(int slot) {
    return entries[2 * slot];
  }

  /** Returns the packed range in a slot, or 0 if the slot is free. */
  long range(int slot) {
    return entries[2 * slot + 1];
  }

  int limit(int slot) {
    return limits[slot];
  }

  void set(int slot, int start, int length, int limit) {
    entries[2 * slot + 1] = (long) start << 32 | length;
    limits[slot] = limit;
  }

  /** Lengthens a range by one, even beyond its limit, and returns the range as it was. */
  long lengthen(int slot) {
    return entries[2 * slot + 1]++;
  }

  /** Returns the node's slot, or a free slot if the node is absent. */
  int find(long node) {
    return probe(homeSlot(node), node);
  }

  private int homeSlot(long node) {
    // The table's size salts the hash. Otherwise keys that are inserted in the slot order of
    // another table would form long probe chains.
    return (int) (((Seeds.scramble(node + limits.length) >>> 32) * limits.length) >>> 32);
  }

  private int probe(int homeSlot, long node) {
    int slot = homeSlot;
    while (node(slot) != node && range(slot) != 0) {
      slot = slot + 1 == limits.length ? 0 : slot + 1;
    }
    return slot;
  }

  /** Sets {@code ranges[row]} to the range of {@code nodes[row]}, for {@code rows[from..to)}. */
  void findAll(long[] nodes, int[] rows, int from, int to, long[] ranges) {
    int[] homeSlots = new int[Math.min(LOADS_PER_PASS, to - from)];
    long[] prefetched = new long[homeSlots.length];
    for (int first = from; first < to; first += LOADS_PER_PASS) {
      int count = Math.min(LOADS_PER_PASS, to - first);
      for (int i = 0; i < count; i++) {
        homeSlots[i] = homeSlot(nodes[rows[first + i]]);
      }
      // This loop does nothing but load, so that its cache misses overlap.
      for (int i = 0; i < count; i++) {
        prefetched[i] = range(homeSlots[i]);
      }
      for (int i = 0; i < count; i++) {
        int row = rows[first + i];
        ranges[row] = prefetched[i] == 0 ? 0 : range(probe(homeSlots[i], nodes[row]));
      }
    }
  }

  /**
   * Returns the slot of each node, and gives new nodes an empty range. The table may be rehashed,
   * which invalidates the slots of earlier calls.
   */
  int[] addAll(Column nodes) {
    int[] slots = new int[nodes.size()];
    if (8L * (used + slots.length) >= 5L * slots()) {
      rehash(slots.length);
    }
    for (int i = 0; i < slots.length; i++) {
      slots[i] = homeSlot(nodes.get(i));
    }
    long[] prefetched = new long[LOADS_PER_PASS];
    for (int first = 0; first < slots.length; first += LOADS_PER_PASS) {
      int end = Math.min(first + LOADS_PER_PASS, slots.length);
      for (int i = first; i < end; i++) {
        prefetched[i - first] = range(slots[i]) + limits[slots[i]];
      }
      for (int i = first; i < end; i++) {
        slots[i] = probe(slots[i], nodes.get(i));
        if (prefetched[i - first] == 0 || range(slots[i]) == 0) {
          occupy(slots[i], nodes.get(i));
        }
      }
    }
    return slots;
  }

  private void occupy(int slot, long node) {
    if (range(slot) == 0) {
      entries[2 * slot] = node;
      set(slot, FIRST_OFFSET, 0, FIRST_OFFSET);
      used++;
    }
  }

  /** Drops the nodes without edges, and resizes the table to take {@code more} new nodes. */
  void rehash(int more) {
    long[] oldEntries = entries;
    int[] oldLimits = limits;
    used = 0;
    for (int slot = 0; slot < slots(); slot++) {
      used += Integer.signum(length(range(slot)));
    }
    limits = new int[Math.toIntExact(5L * (used + more) / 2 + 1)];
    entries = new long[Math.multiplyExact(2, limits.length)];
    for (int old = 0; old < oldLimits.length; old++) {
      long range = oldEntries[2 * old + 1];
      if (length(range) > 0) {
        int slot = find(oldEntries[2 * old]);
        entries[2 * slot] = oldEntries[2 * old];
        set(slot, start(range), length(range), oldLimits[old]);
      }
    }
  }
}
