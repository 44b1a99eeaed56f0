package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.RANGES;
import static io.batchmill.tornado.HopArguments.ROWS;
import static io.batchmill.tornado.HopArguments.SEGMENTS;
import static io.batchmill.tornado.HopArguments.begin;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** Looks each row's node up in the segments of its shard. All of this runs on the device. */
final class FindKernel {
  private FindKernel() {}

  /** Finds the range of some rows in each segment. */
  static void find(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int thread = context.globalIdx;
    if (begin(thread, args, stamps, 0)) {
      int segments = (int) args[SEGMENTS];
      int end = Stripes.end(thread, args[ROWS]);
      for (int index = 0; index < segments; index++) {
        int ranges = (int) args[RANGES] + index;
        // This loop only loads each home slot into the cache, so that the misses overlap.
        for (int row = Stripes.first(thread); row < end; row += Stripes.GROUP) {
          long id = Rows.idOf(args, longs, row);
          int segment = segmentOf(args, longs, ints, row, id, index);
          long home = -1;
          if (segment >= 0) {
            int slot = SegmentReads.homeSlot(longs, segment, id);
            home = ((long) SegmentReads.startAt(longs, segment, slot) << 32) + slot;
          }
          longs.set(ranges + row * segments, home);
        }
        for (int row = Stripes.first(thread); row < end; row += Stripes.GROUP) {
          long id = Rows.idOf(args, longs, row);
          int segment = segmentOf(args, longs, ints, row, id, index);
          long range = 0;
          if (segment >= 0) {
            range =
                SegmentReads.rangeOf(longs, segment, id, (int) longs.get(ranges + row * segments));
          }
          longs.set(ranges + row * segments, range);
        }
      }
    }
  }

  /** Returns one of the segments of a row's shard, or a negative number if it needs no such. */
  private static int segmentOf(
      long[] args, LongArray longs, IntArray ints, int row, long id, int index) {
    int edgeSet = Rows.edgeSetOf(args, ints, row);
    int shard = Rows.shardOf(args, longs, edgeSet, id);
    int segment = (int) longs.get(shard) + index * SegmentReads.DESCRIPTOR;
    return segment | (int) (~((segment - longs.get(shard + 1)) & -longs.get(edgeSet + 1)) >> 63);
  }
}
