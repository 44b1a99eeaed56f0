package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.ATTEMPTS;
import static io.batchmill.tornado.HopArguments.BATCHES;
import static io.batchmill.tornado.HopArguments.COLUMN;
import static io.batchmill.tornado.HopArguments.DEGREES;
import static io.batchmill.tornado.HopArguments.EDGE_SETS;
import static io.batchmill.tornado.HopArguments.ELEMENTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_STARTS;
import static io.batchmill.tornado.HopArguments.ELEMENT_TYPES;
import static io.batchmill.tornado.HopArguments.FINDS_TYPES;
import static io.batchmill.tornado.HopArguments.FIRST_EDGES;
import static io.batchmill.tornado.HopArguments.FIRST_LENGTHS;
import static io.batchmill.tornado.HopArguments.FRONTIER_STARTS;
import static io.batchmill.tornado.HopArguments.HIDDEN;
import static io.batchmill.tornado.HopArguments.HIDDEN_BY;
import static io.batchmill.tornado.HopArguments.HIDDEN_STARTS;
import static io.batchmill.tornado.HopArguments.KEYS;
import static io.batchmill.tornado.HopArguments.NEIGHBOUR_TYPES;
import static io.batchmill.tornado.HopArguments.NODES;
import static io.batchmill.tornado.HopArguments.NODE_STARTS;
import static io.batchmill.tornado.HopArguments.NODE_TYPES;
import static io.batchmill.tornado.HopArguments.RELATIONS;
import static io.batchmill.tornado.HopArguments.REVERSES;
import static io.batchmill.tornado.HopArguments.ROWS;
import static io.batchmill.tornado.HopArguments.ROWS_PER_NODE;
import static io.batchmill.tornado.HopArguments.ROW_STARTS;
import static io.batchmill.tornado.HopArguments.SHARDS;
import static io.batchmill.tornado.HopArguments.SPARES;
import static io.batchmill.tornado.HopArguments.TYPES;
import static io.batchmill.tornado.HopArguments.VALUES;
import static io.batchmill.tornado.HopArguments.begin;

import io.batchmill.kernel.FlatSegment;
import io.batchmill.kernel.HopBodies;
import io.batchmill.kernel.KernelBodies;
import io.batchmill.random.Seeds;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/**
 * Finds each row's edges, draws among them without the hidden ones, and reads what was drawn. It
 * follows the CPU's {@code UniformNeighbourSampler}. All of this runs on the device.
 */
final class DrawKernels {
  static final int PER_EDGE_SET = 3;

  private DrawKernels() {}

  /** Counts a row's edges. With hidden ones, that takes a draw, which {@link #draw} repeats. */
  static void count(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int row = context.globalIdx;
    if (begin(row, args, stamps, 0)) {
      int node = row / (int) args[ROWS_PER_NODE];
      int batch = batchOf(args, node);
      int edgeSet = edgeSetOf(args, ints, row);
      int fanout = node < args[FRONTIER_STARTS + batch] ? 0 : (int) longs.get(edgeSet + 1);
      long id = longs.get((int) args[NODES] + node);
      int shard = shardOf(args, longs, edgeSet, id);
      int degree = find(args, longs, ints, row, id, shard, fanout);
      int wanted = Math.min(fanout, degree);
      ints.set((int) args[DEGREES] + row, degree);
      ints.set((int) args[ROW_STARTS] + row, wanted);
      if (args[HIDDEN_BY] != 0) {
        countVisible(args, longs, ints, row, batch, edgeSet, degree, wanted);
      }
    }
  }

  /** Returns a row's degree, and notes its longest range from rank 0 on. */
  private static int find(
      long[] args, LongArray longs, IntArray ints, int row, long id, int shard, int fanout) {
    int degree = 0;
    int end = fanout == 0 ? 0 : (int) longs.get(shard + 1);
    for (int segment = (int) longs.get(shard); segment < end; segment += SegmentReads.DESCRIPTOR) {
      int slot = SegmentReads.slotOf(longs, segment, id);
      int from = SegmentReads.startAt(longs, segment, slot);
      int to = SegmentReads.startAt(longs, segment, slot + 1);
      int live =
          SegmentReads.liveBefore(longs, segment, to)
              - SegmentReads.liveBefore(longs, segment, from);
      if (degree == 0) {
        longs.set((int) args[FIRST_EDGES] + row, SegmentReads.edge(segment, from));
        ints.set((int) args[FIRST_LENGTHS] + row, live & ((to - from - live - 1) >> 31));
      }
      degree += live;
    }
    return degree;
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
      long key = Seeds.derive(keyOf(args, longs, row, batch, edgeSet), attempt);
      int visible = drawVisible(args, longs, ints, row, batch, edgeSet, key, length, -1);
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
      int batch = batchOf(args, node);
      int edgeSet = edgeSetOf(args, ints, row);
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
      long key = keyOf(args, longs, row, batch, edgeSet);
      int lengths = starts + (int) args[ROWS];
      int withSpares = args[HIDDEN_BY] == 0 ? 0 : ints.get(lengths + 1) - ints.get(lengths);
      int out = (int) args[ELEMENTS] + first;
      if (withSpares == 0) {
        drawAll(args, longs, ints, row, edgeSet, key, count, out);
      } else {
        long attemptKey = Seeds.derive(key, ints.get((int) args[ATTEMPTS] + row));
        int spares = (int) args[SPARES] + ints.get(lengths) - ints.get(lengths - row);
        int visible =
            drawVisible(args, longs, ints, row, batch, edgeSet, attemptKey, withSpares, spares);
        long discardKey = HopBodies.discardKey(attemptKey);
        for (int size = visible; size > count; size--) {
          longs.set(spares + HopBodies.discarded(discardKey, size), longs.get(spares + size - 1));
        }
        for (int i = 0; i < count; i++) {
          longs.set(out + i, longs.get(spares + i));
        }
      }
    }
  }

  private static void drawAll(
      long[] args,
      LongArray longs,
      IntArray ints,
      int row,
      int edgeSet,
      long key,
      int length,
      int out) {
    int degree = ints.get((int) args[DEGREES] + row);
    int[] ranks = new int[KernelBodies.MAX_FLOYD_LENGTH];
    int whole = drawWholeRow(key, degree, length, ranks);
    for (int i = 0; i < length; i++) {
      int rank = i < whole ? ranks[i] : KernelBodies.drawOne(key, degree, length, i);
      longs.set(out + i, edgeAt(args, longs, ints, row, edgeSet, rank));
    }
  }

  /** Returns how many drawn edges are visible, and writes their places unless {@code out} is -1. */
  private static int drawVisible(
      long[] args,
      LongArray longs,
      IntArray ints,
      int row,
      int batch,
      int edgeSet,
      long key,
      int length,
      int out) {
    int degree = ints.get((int) args[DEGREES] + row);
    int[] ranks = new int[KernelBodies.MAX_FLOYD_LENGTH];
    int whole = drawWholeRow(key, degree, length, ranks);
    int visible = 0;
    for (int i = 0; i < length; i++) {
      int rank = i < whole ? ranks[i] : KernelBodies.drawOne(key, degree, length, i);
      long edge = edgeAt(args, longs, ints, row, edgeSet, rank);
      if (out >= 0) {
        longs.set(out + visible, edge);
      }
      visible += keep(args, longs, ints, row, batch, edge);
    }
    return visible;
  }

  /** Returns how many ranks it drew: all, or none if they are to be drawn one by one. */
  private static int drawWholeRow(long key, int degree, int length, int[] ranks) {
    int whole = KernelBodies.wholeRowLength(degree, length);
    KernelBodies.drawRow(key, degree, 0, whole, ranks);
    return whole;
  }

  private static long edgeAt(
      long[] args, LongArray longs, IntArray ints, int row, int edgeSet, int rank) {
    long edge = longs.get((int) args[FIRST_EDGES] + row) + rank;
    if (rank >= ints.get((int) args[FIRST_LENGTHS] + row)) {
      long id = longs.get((int) args[NODES] + row / (int) args[ROWS_PER_NODE]);
      int shard = shardOf(args, longs, edgeSet, id);
      edge = SegmentReads.edgeAt(longs, (int) longs.get(shard), id, rank);
    }
    return edge;
  }

  /** Returns 0 for a hidden edge and 1 for another. The row must have hidden values. */
  private static int keep(
      long[] args, LongArray longs, IntArray ints, int row, int batch, long edge) {
    long neighbour = SegmentReads.field(longs, edge, FlatSegment.NEIGHBOUR);
    long id = SegmentReads.field(longs, edge, FlatSegment.ID);
    long hiddenBy = args[HIDDEN_BY];
    long value =
        hiddenBy == 1 ? neighbour : hiddenBy == 2 ? id : HopBodies.hiddenKey(neighbour, id);
    int starts = (int) args[HIDDEN_STARTS] + row / (int) args[ROWS_PER_NODE];
    int at = (int) args[HIDDEN] + ints.get(starts);
    int count = ints.get(starts + 1) - ints.get(starts);
    while (count > 1) {
      int half = count >> 1;
      at += longs.get(at + half) <= value ? half : 0;
      count -= half;
    }
    long relation = SegmentReads.field(longs, edge, FlatSegment.RELATION);
    long otherRelation = (relation - args[RELATIONS + batch]) * (relation - args[REVERSES + batch]);
    long differs = (longs.get(at) ^ value) | otherRelation;
    return (int) ((differs | -differs) >> 63) & 1;
  }

  /** Reads one column for each element. The neighbours come last, as they replace the places. */
  static void gather(
      KernelContext context, long[] args, LongArray longs, IntArray ints, long[] stamps) {
    int element = context.globalIdx;
    if (begin(element, args, stamps, 0)) {
      long edge = longs.get((int) args[ELEMENTS] + element);
      int out = (int) args[VALUES] + element;
      if (edge < 0) {
        longs.set(out, longs.get((int) args[NODES] + (int) ~edge));
      } else {
        longs.set(out, SegmentReads.field(longs, edge, (int) args[COLUMN]));
        if (args[FINDS_TYPES] != 0) {
          int type = (int) args[ELEMENT_TYPES] + element;
          long table =
              args[NEIGHBOUR_TYPES]
                  + SegmentReads.field(longs, edge, FlatSegment.RELATION) * args[TYPES];
          ints.set(type, (int) longs.get((int) table + ints.get(type)));
        }
      }
    }
  }

  private static int batchOf(long[] args, int node) {
    int batch = 0;
    int count = (int) args[BATCHES];
    while (count > 1) {
      int half = count >> 1;
      batch += half & (((int) args[NODE_STARTS + batch + half] - node - 1) >> 31);
      count -= half;
    }
    return batch;
  }

  /** Returns the address of a row's entry in {@link HopArguments#EDGE_SETS}. */
  private static int edgeSetOf(long[] args, IntArray ints, int row) {
    int perNode = (int) args[ROWS_PER_NODE];
    int type = args[TYPES] > 1 ? ints.get((int) args[NODE_TYPES] + row / perNode) : 0;
    return (int) args[EDGE_SETS] + PER_EDGE_SET * (type * perNode + row % perNode);
  }

  /** Returns the address at which a node's shard has that of its first segment, then of its end. */
  private static int shardOf(long[] args, LongArray longs, int edgeSet, long id) {
    return (int) longs.get(edgeSet + 2) + HopBodies.shardOf(id, (int) args[SHARDS]);
  }

  private static long keyOf(long[] args, LongArray longs, int row, int batch, int edgeSet) {
    long id = longs.get((int) args[NODES] + row / (int) args[ROWS_PER_NODE]);
    return Seeds.child(HopBodies.rowStream(args[KEYS + batch], 0, longs.get(edgeSet)), id);
  }
}
