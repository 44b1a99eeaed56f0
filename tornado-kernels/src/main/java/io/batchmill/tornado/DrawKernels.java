package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.ATTEMPTS;
import static io.batchmill.tornado.HopArguments.DEGREES;
import static io.batchmill.tornado.HopArguments.ELEMENTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_STARTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_TYPES;
import static io.batchmill.tornado.HopArguments.FRONTIER_STARTS;
import static io.batchmill.tornado.HopArguments.HIDDEN;
import static io.batchmill.tornado.HopArguments.HIDDEN_BY;
import static io.batchmill.tornado.HopArguments.HIDDEN_STARTS;
import static io.batchmill.tornado.HopArguments.NODE_STARTS;
import static io.batchmill.tornado.HopArguments.NODE_TYPES;
import static io.batchmill.tornado.HopArguments.RANGES;
import static io.batchmill.tornado.HopArguments.RELATIONS;
import static io.batchmill.tornado.HopArguments.REVERSES;
import static io.batchmill.tornado.HopArguments.ROWS;
import static io.batchmill.tornado.HopArguments.ROWS_PER_NODE;
import static io.batchmill.tornado.HopArguments.ROW_STARTS;
import static io.batchmill.tornado.HopArguments.SEGMENTS;
import static io.batchmill.tornado.HopArguments.SPARES;
import static io.batchmill.tornado.HopArguments.TYPES;
import static io.batchmill.tornado.HopArguments.begin;

import io.batchmill.kernel.FlatSegment;
import io.batchmill.kernel.HopBodies;
import io.batchmill.kernel.KernelBodies;
import io.batchmill.random.Seeds;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/**
 * Draws among each row's edges, without the hidden ones. It follows the CPU's {@code
 * UniformNeighbourSampler}. All of this runs on the device.
 */
final class DrawKernels {

  private DrawKernels() {}

  /** Counts a row's edges. With hidden ones, that takes a draw, which {@link #draw} repeats. */
  static void count(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int row = context.globalIdx;
    if (begin(row, args, stamps, 1)) {
      int node = row / (int) args[ROWS_PER_NODE];
      int batch = Rows.batchOf(args, node);
      int edgeSet = Rows.edgeSetOf(args, ints, row);
      int fanout = node < args[FRONTIER_STARTS + batch] ? 0 : (int) longs.get(edgeSet + 1);
      int segments = (int) args[SEGMENTS];
      int degree = 0;
      for (int i = 0; i < segments; i++) {
        degree += (int) longs.get((int) args[RANGES] + row * segments + i);
      }
      int wanted = Math.min(fanout, degree);
      ints.set((int) args[DEGREES] + row, degree);
      ints.set((int) args[ROW_STARTS] + row, wanted);
      if (args[HIDDEN_BY] != 0) {
        countVisible(args, longs, ints, row, batch, edgeSet, degree, wanted);
      }
    }
  }

  private static void countVisible(
      long[] args,
      LongArray longs,
      IntArray ints,
      int row,
      int batch,
      int edgeSet,
      int degree,
      int wanted) {
    int hiddenStart = (int) args[HIDDEN_STARTS] + row / (int) args[ROWS_PER_NODE];
    int hiddenCount = ints.get(hiddenStart + 1) - ints.get(hiddenStart);
    int lengths = (int) args[ROW_STARTS] + (int) args[ROWS] + row;
    ints.set(lengths, 0);
    ints.set(lengths + (int) args[ROWS], 0);
    int goesOn = -Math.min(hiddenCount, wanted);
    for (int attempt = 0; goesOn < 0; attempt++) {
      int length = HopBodies.lengthWithSpares(degree, wanted, hiddenCount, attempt);
      long key = Seeds.derive(Rows.keyOf(args, longs, row, batch, edgeSet), attempt);
      int visible = drawRow(args, longs, ints, row, batch, edgeSet, key, length, 1, -1);
      ints.set((int) args[ATTEMPTS] + row, attempt);
      ints.set((int) args[ROW_STARTS] + row, Math.min(wanted, visible));
      ints.set(lengths, length);
      ints.set(lengths + (int) args[ROWS], ints.get(lengths + (int) args[ROWS]) + length - visible);
      goesOn = (visible - wanted) & (length - degree);
    }
  }

  /** Writes the elements of a row: its node, and the places of its edges. */
  static void draw(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int row = context.globalIdx;
    if (begin(row, args, stamps, 0)) {
      int node = row / (int) args[ROWS_PER_NODE];
      int batch = Rows.batchOf(args, node);
      int edgeSet = Rows.edgeSetOf(args, ints, row);
      int starts = (int) args[ROW_STARTS] + row;
      int count = ints.get(starts + 1) - ints.get(starts);
      int first = (int) args[NODE_STARTS + batch + 1] + ints.get(starts);
      int own = (int) (args[ELEMENT_STARTS + batch] - args[NODE_STARTS + batch]) + node;
      // All rows of a node write the same here.
      longs.set((int) args[ELEMENTS] + own, ~node);
      if (args[TYPES] > 1) {
        int type = ints.get((int) args[NODE_TYPES] + node);
        ints.set((int) args[ELEMENT_TYPES] + own, type);
        for (int i = 0; i < count; i++) {
          ints.set((int) args[ELEMENT_TYPES] + first + i, type);
        }
      }
      long key = Rows.keyOf(args, longs, row, batch, edgeSet);
      int lengths = starts + (int) args[ROWS];
      int withSpares = args[HIDDEN_BY] == 0 ? 0 : ints.get(lengths + 1) - ints.get(lengths);
      int out = (int) args[ELEMENTS] + first;
      int drawnAt = out;
      int hidden = 0;
      if (withSpares > 0) {
        key = Seeds.derive(key, ints.get((int) args[ATTEMPTS] + row));
        drawnAt = (int) args[SPARES] + ints.get(lengths) - ints.get(lengths - row);
        hidden = ints.get(lengths + (int) args[ROWS] + 1) - ints.get(lengths + (int) args[ROWS]);
      }
      int visible =
          drawRow(
              args,
              longs,
              ints,
              row,
              batch,
              edgeSet,
              key,
              Math.max(count, withSpares),
              hidden,
              drawnAt);
      if (withSpares > 0) {
        long discardKey = HopBodies.discardKey(key);
        for (int size = visible; size > count; size--) {
          longs.set(drawnAt + HopBodies.discarded(discardKey, size), longs.get(drawnAt + size - 1));
        }
        for (int i = 0; i < count; i++) {
          longs.set(out + i, longs.get(drawnAt + i));
        }
      }
    }
  }

  /**
   * Returns how many drawn edges are visible, and writes their places unless {@code out} is -1.
   *
   * @param hidden 0 if the count has found none hidden, which saves reading the edges
   */
  private static int drawRow(
      long[] args,
      LongArray longs,
      IntArray ints,
      int row,
      int batch,
      int edgeSet,
      long key,
      int length,
      int hidden,
      int out) {
    int degree = ints.get((int) args[DEGREES] + row);
    int[] ranks = new int[KernelBodies.MAX_FLOYD_LENGTH];
    int whole = KernelBodies.wholeRowLength(degree, length);
    KernelBodies.drawRow(key, degree, 0, whole, ranks);
    int segments = (int) args[SEGMENTS];
    int ranges = (int) args[RANGES] + row * segments;
    int firstSegment = Rows.firstSegmentOf(args, longs, row, edgeSet);
    int visible = 0;
    for (int i = 0; i < length; i++) {
      int rank = i < whole ? ranks[i] : KernelBodies.drawOne(key, degree, length, i);
      long edge = edgeAt(longs, ranges, segments, firstSegment, rank);
      if (out >= 0) {
        longs.set(out + visible, edge);
      }
      visible += hidden == 0 ? 1 : keep(args, longs, ints, row, batch, edge);
    }
    return visible;
  }

  /** Returns the place of a row's edge with a rank below its degree. */
  private static long edgeAt(
      LongArray longs, int ranges, int segments, int firstSegment, int rank) {
    int index = 0;
    int before = 0;
    int sum = 0;
    for (int i = 0; i < segments - 1; i++) {
      int live = (int) longs.get(ranges + i);
      sum += live;
      int isPassed = (sum - rank - 1) >> 31;
      index -= isPassed;
      before += live & isPassed;
    }
    int segment = firstSegment + index * SegmentReads.DESCRIPTOR;
    int from = (int) (longs.get(ranges + index) >> 32);
    int offset = from + rank - before;
    if (longs.get(segment + SegmentReads.DELETIONS) >= 0) {
      offset = SegmentReads.liveOffset(longs, segment, from, rank - before);
    }
    return SegmentReads.edge(segment, offset);
  }

  /** Returns 0 for a hidden edge and 1 for another. The row must have hidden values. */
  private static int keep(
      long[] args, LongArray longs, IntArray ints, int row, int batch, long edge) {
    long value = SegmentReads.field(longs, edge, FlatSegment.NEIGHBOUR);
    if (args[HIDDEN_BY] != 1) {
      long id = SegmentReads.field(longs, edge, FlatSegment.ID);
      value = args[HIDDEN_BY] == 2 ? id : HopBodies.hiddenKey(value, id);
    }
    int starts = (int) args[HIDDEN_STARTS] + row / (int) args[ROWS_PER_NODE];
    int at = (int) args[HIDDEN] + ints.get(starts);
    int count = ints.get(starts + 1) - ints.get(starts);
    while (count > 1) {
      int half = count >> 1;
      at += longs.get(at + half) <= value ? half : 0;
      count -= half;
    }
    int keep = 1;
    if (longs.get(at) == value) {
      long relation = SegmentReads.field(longs, edge, FlatSegment.RELATION);
      long differs = (relation - args[RELATIONS + batch]) * (relation - args[REVERSES + batch]);
      keep = (int) ((differs | -differs) >> 63) & 1;
    }
    return keep;
  }
}
