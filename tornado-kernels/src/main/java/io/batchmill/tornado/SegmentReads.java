package io.batchmill.tornado;

import io.batchmill.kernel.FlatSegment;
import io.batchmill.kernel.HopBodies;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/**
 * Reads the segments that {@link ResidentSegments} has put on a device. A segment is named by the
 * address of its descriptor. All of this runs on the device.
 */
final class SegmentReads {
  static final int SLOT_COUNT = 0;
  static final int MIN_NODE = 1;
  static final int FIRST_HASH = 2;
  static final int LAST_HASH = 3;
  static final int SCALE = 4;
  static final int SIZE = 5;

  /** The address of the deletions, or -1. */
  static final int DELETIONS = 6;

  /** Each column has its address, its base, its width and the mask of one value. */
  static final int COLUMNS = 7;

  static final int PER_COLUMN = 4;
  static final int DESCRIPTOR = COLUMNS + PER_COLUMN * FlatSegment.COLUMNS;

  private SegmentReads() {}

  static long edge(int segment, int offset) {
    return ((long) segment << 32) + offset;
  }

  static long field(LongArray longs, long edge, int column) {
    return value(longs, (int) (edge >> 32), column, (int) edge);
  }

  /** A value may straddle two longs. */
  private static long value(LongArray longs, int segment, int column, int index) {
    int at = segment + COLUMNS + PER_COLUMN * column;
    int offset = index * (int) longs.get(at + 2);
    int word = (int) longs.get(at) + (offset >> 3);
    int shift = (offset & 7) << 3;
    long low = (longs.get(word) >> shift) & ~(-2L << (63 - shift));
    long high = (longs.get(word + 1) << (63 - shift)) << 1;
    return longs.get(at + 1) + ((low | high) & longs.get(at + 3));
  }

  static int startAt(LongArray longs, int segment, int slot) {
    return (int) value(longs, segment, FlatSegment.SLOTS, 2 * slot + 1);
  }

  static int homeSlot(LongArray longs, int segment, long node) {
    return HopBodies.homeSlot(
        node,
        (int) longs.get(segment + SLOT_COUNT),
        longs.get(segment + FIRST_HASH),
        longs.get(segment + LAST_HASH),
        longs.get(segment + SCALE));
  }

  /** Returns a node's first offset in the upper half, and the number of its live edges. */
  static long rangeOf(LongArray longs, int segment, long node, int homeSlot) {
    long wanted = node - longs.get(segment + MIN_NODE);
    int slot = homeSlot - 1;
    long goesOn;
    do {
      slot++;
      long length = startAt(longs, segment, slot + 1) - startAt(longs, segment, slot);
      long other = value(longs, segment, FlatSegment.SLOTS, 2 * slot) ^ wanted;
      goesOn = -length & (other | -other);
    } while (goesOn < 0);
    int from = startAt(longs, segment, slot);
    int to = startAt(longs, segment, slot + 1);
    return ((long) from << 32) + liveBefore(longs, segment, to) - liveBefore(longs, segment, from);
  }

  /** Counts the offsets before this one that are not deleted. */
  private static int liveBefore(LongArray longs, int segment, int offset) {
    int deletions = (int) longs.get(segment + DELETIONS);
    long word = deletions < 0 ? 0 : longs.get(deletions + (offset >> 5));
    return offset - (int) (word >> 32) - Integer.bitCount((int) word & ~(-1 << (offset & 31)));
  }

  /** Returns the offset with a rank among the live ones from an offset on. */
  static int liveOffset(LongArray longs, int segment, int from, int rank) {
    int wanted = liveBefore(longs, segment, from) + rank;
    // It is the last offset with that many live ones before it.
    int offset = from + rank;
    int count = (int) longs.get(segment + SIZE) - offset;
    while (count > 1) {
      int half = count >> 1;
      offset += half & ((liveBefore(longs, segment, offset + half) - wanted - 1) >> 31);
      count -= half;
    }
    return offset;
  }
}
