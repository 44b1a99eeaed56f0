package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.BATCHES;
import static io.batchmill.tornado.HopArguments.COLUMN;
import static io.batchmill.tornado.HopArguments.ELEMENTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_STARTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_TYPES;
import static io.batchmill.tornado.HopArguments.FINDS_TYPES;
import static io.batchmill.tornado.HopArguments.NEIGHBOUR_TYPES;
import static io.batchmill.tornado.HopArguments.NODES;
import static io.batchmill.tornado.HopArguments.TYPES;
import static io.batchmill.tornado.HopArguments.VALUES;
import static io.batchmill.tornado.HopArguments.begin;

import io.batchmill.kernel.FlatSegment;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** Reads the edges that were drawn. All of this runs on the device. */
final class GatherKernel {
  private GatherKernel() {}

  /** Reads one column for each element. The neighbours come last, as they replace the places. */
  static void gather(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int thread = context.globalIdx;
    if (begin(thread, args, stamps, 0)) {
      int places = (int) args[ELEMENTS];
      int values = (int) args[VALUES];
      int column = (int) args[COLUMN];
      int end = Stripes.end(thread, args[ELEMENT_STARTS + (int) args[BATCHES]]);
      if (args[FINDS_TYPES] != 0) {
        for (int element = Stripes.first(thread); element < end; element += Stripes.GROUP) {
          findType(args, longs, ints, element, longs.get(places + element));
        }
      }
      for (int element = Stripes.first(thread); element < end; element += Stripes.GROUP) {
        long edge = longs.get(places + element);
        longs.set(
            values + element,
            edge < 0
                ? longs.get((int) args[NODES] + (int) ~edge)
                : SegmentReads.field(longs, edge, column));
      }
    }
  }

  /** Replaces the type of the node that drew an edge by that of its neighbour. */
  private static void findType(
      long[] args, LongArray longs, IntArray ints, int element, long edge) {
    if (edge >= 0) {
      int type = (int) args[ELEMENT_TYPES] + element;
      long table =
          args[NEIGHBOUR_TYPES]
              + SegmentReads.field(longs, edge, FlatSegment.RELATION) * args[TYPES];
      ints.set(type, (int) longs.get((int) table + ints.get(type)));
    }
  }
}
