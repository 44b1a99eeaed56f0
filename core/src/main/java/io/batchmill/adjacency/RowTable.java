package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.kernel.HopBodies;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/**
 * Maps a node to the range of its edges in a {@link Segment}, as {@code rowptr} does in a plain
 * CSR. It is a hash table with linear probing whose nodes are sorted by their hash, so a lookup
 * takes one cache miss and two tables merge in one pass.
 *
 * @param slots for each slot, its node minus {@code minNode} and the offset of its first edge. A
 *     row ends where the next slot's starts, and a free slot has an empty row
 * @param firstHash the lowest {@link HopBodies#rowHash} in the table, which has slot 0
 * @param scale the number of slots per hash value, times 2^32
 */
record RowTable(
    PackedColumn slots, int slotCount, long minNode, long firstHash, long lastHash, long scale) {
  /** How many random loads one tight loop makes, so that their cache misses overlap. */
  private static final int LOADS_PER_PASS = 256;

  private static final int MAX_INSERTION_SORT = 32;

  /**
   * Returns a key that is distinct for each node, and by which rows are sorted. Its upper half is
   * the half of the node's hash that does not choose the shard.
   */
  static long sortKey(long node) {
    return Long.rotateLeft(Seeds.scramble(node), 32);
  }

  /** Makes the table of nodes in order of {@link #sortKey}, whose rows end at the given offsets. */
  static RowTable of(LongArrayList nodes, IntArrayList ends) {
    int rows = nodes.size();
    long firstHash = HopBodies.rowHash(nodes.getLong(0));
    long lastHash = HopBodies.rowHash(nodes.getLong(rows - 1));
    long scale = ((2L * rows) << 32) / (lastHash - firstHash + 1);
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    int[] slotOfRow = new int[rows];
    for (int row = 0, slot = -1; row < rows; row++) {
      long node = nodes.getLong(row);
      min = node < min ? node : min;
      max = node > max ? node : max;
      slot = Math.max(slot + 1, (int) (((HopBodies.rowHash(node) - firstHash) * scale) >>> 32));
      slotOfRow[row] = slot;
    }
    // A free slot at the end stops every probe, and one more holds the end of that slot's row.
    int slotCount = slotOfRow[rows - 1] + 2;
    int edges = ends.getInt(rows - 1);
    PackedColumn.Builder slots =
        new PackedColumn.Builder(2 * slotCount + 2, 0, (max - min) | edges);
    for (int slot = 0, row = 0, start = 0; slot <= slotCount; slot++) {
      // Half of the slots are free, at random, so this has no branch on that.
      int last = Math.min(row, rows - 1);
      int isUsed = ((slotOfRow[last] ^ slot) - 1) >>> 31;
      slots.add(nodes.getLong(last) - min);
      slots.add(start);
      start += (ends.getInt(last) - start) & -isUsed;
      row += isUsed;
    }
    return new RowTable(slots.build(), slotCount, min, firstHash, lastHash, scale);
  }

  /** Returns the order in which rows with these nodes are stored. Equal nodes keep their order. */
  static int[] sort(int[] rows, Column nodes) {
    if (nodes.isConstant()) {
      return rows;
    }
    long[] keys = new long[rows.length];
    for (int row = 0; row < keys.length; row++) {
      keys[row] = sortKey(nodes.get(row));
    }
    // Hashes are spread evenly, so one pass into buckets leaves only a few nodes in each.
    int[] ends = new int[rows.length + 1];
    for (long key : keys) {
      ends[Seeds.below(key ^ Long.MIN_VALUE, rows.length) + 1]++;
    }
    for (int bucket = 0; bucket < rows.length; bucket++) {
      ends[bucket + 1] += ends[bucket];
    }
    int[] order = new int[rows.length];
    for (int row : rows) {
      order[ends[Seeds.below(keys[row] ^ Long.MIN_VALUE, rows.length)]++] = row;
    }
    for (int i = 1; i < order.length; i++) {
      if (keys[order[i - 1]] > keys[order[i]]) {
        int bucket = Seeds.below(keys[order[i]] ^ Long.MIN_VALUE, rows.length);
        sortBucket(order, bucket == 0 ? 0 : ends[bucket - 1], ends[bucket], keys);
      }
    }
    return order;
  }

  private static void sortBucket(int[] order, int from, int to, long[] keys) {
    if (to - from > MAX_INSERTION_SORT) {
      int[] part = Arrays.copyOfRange(order, from, to);
      IntArrays.mergeSort(part, (a, b) -> Long.compare(keys[a], keys[b]));
      System.arraycopy(part, 0, order, from, part.length);
      return;
    }
    for (int i = from + 1; i < to; i++) {
      int row = order[i];
      int at = i;
      for (; at > from && keys[order[at - 1]] > keys[row]; at--) {
        order[at] = order[at - 1];
      }
      order[at] = row;
    }
  }

  RowTable movedTo(PackedColumn copy) {
    return new RowTable(copy, slotCount, minNode, firstHash, lastHash, scale);
  }

  /** A range of offsets is packed into a long, and 0 is an empty one. */
  static long range(int start, int end) {
    return (long) start << 32 | (end - start);
  }

  static int start(long range) {
    return (int) (range >>> 32);
  }

  static int length(long range) {
    return (int) range;
  }

  static int end(long range) {
    return start(range) + length(range);
  }

  long nodeAt(int slot) {
    return minNode + slots.get(2 * slot);
  }

  int startAt(int slot) {
    return slots.getInt(2 * slot + 1);
  }

  /** Lists the nodes and ranges in some slots, and returns how many are in use. */
  int readRows(int fromSlot, int toSlot, long[] nodes, long[] ranges) {
    int rows = 0;
    for (int slot = fromSlot, start = startAt(slot); slot < toSlot; slot++) {
      int end = startAt(slot + 1);
      nodes[rows] = nodeAt(slot);
      ranges[rows] = range(start, end);
      rows += (start - end) >>> 31;
      start = end;
    }
    return rows;
  }

  /** Returns the node whose row holds an offset. */
  long nodeOf(int offset) {
    return nodeAt(BinarySearch.first(0, slotCount, slot -> startAt(slot + 1) > offset));
  }

  /** Returns the range of a node's edges. */
  long find(long node) {
    int slot = homeSlot(node);
    return probe(slot, nodeAt(slot), node);
  }

  private int homeSlot(long node) {
    return HopBodies.homeSlot(node, slotCount, firstHash, lastHash, scale);
  }

  private long probe(int homeSlot, long nodeAtHome, long node) {
    int start = startAt(homeSlot);
    long found = nodeAtHome;
    for (int slot = homeSlot + 1; ; slot++) {
      int end = startAt(slot);
      if (end == start) {
        return 0;
      } else if (found == node) {
        return range(start, end);
      }
      start = end;
      found = nodeAt(slot);
    }
  }

  /**
   * Sets {@code ranges[i]} to the range of {@code nodes[i]}, for each i from one index to another.
   */
  void findAll(long[] nodes, int from, int to, long[] ranges) {
    int[] indexes = new int[2 * Math.min(LOADS_PER_PASS, to - from)];
    long[] loaded = new long[indexes.length];
    for (int first = from; first < to; first += LOADS_PER_PASS) {
      int count = Math.min(LOADS_PER_PASS, to - first);
      // Most probes end within three slots, which may reach into a second cache line.
      for (int i = 0; i < count; i++) {
        int slot = homeSlot(nodes[first + i]);
        indexes[2 * i] = 2 * slot;
        indexes[2 * i + 1] = 2 * Math.min(slot + 3, slotCount) + 1;
      }
      slots.load(indexes, 2 * count, loaded);
      for (int i = 0; i < count; i++) {
        ranges[first + i] = probe(indexes[2 * i] >> 1, minNode + loaded[2 * i], nodes[first + i]);
      }
    }
  }
}
