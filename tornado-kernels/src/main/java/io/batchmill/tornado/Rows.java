package io.batchmill.tornado;

import static io.batchmill.tornado.HopArguments.BATCHES;
import static io.batchmill.tornado.HopArguments.EDGE_SETS;
import static io.batchmill.tornado.HopArguments.KEYS;
import static io.batchmill.tornado.HopArguments.NODES;
import static io.batchmill.tornado.HopArguments.NODE_STARTS;
import static io.batchmill.tornado.HopArguments.NODE_TYPES;
import static io.batchmill.tornado.HopArguments.ROWS_PER_NODE;
import static io.batchmill.tornado.HopArguments.SHARDS;
import static io.batchmill.tornado.HopArguments.TYPES;

import io.batchmill.kernel.HopBodies;
import io.batchmill.random.Seeds;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** Tells what a row of a hop belongs to. All of this runs on the device. */
final class Rows {
  static final int PER_EDGE_SET = 3;

  private Rows() {}

  static long idOf(long[] args, LongArray longs, int row) {
    return longs.get((int) args[NODES] + row / (int) args[ROWS_PER_NODE]);
  }

  static int firstSegmentOf(long[] args, LongArray longs, int row, int edgeSet) {
    return (int) longs.get(shardOf(args, longs, edgeSet, idOf(args, longs, row)));
  }

  static int batchOf(long[] args, int node) {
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
  static int edgeSetOf(long[] args, IntArray ints, int row) {
    int perNode = (int) args[ROWS_PER_NODE];
    int type = args[TYPES] > 1 ? ints.get((int) args[NODE_TYPES] + row / perNode) : 0;
    return (int) args[EDGE_SETS] + PER_EDGE_SET * (type * perNode + row % perNode);
  }

  /** Returns the address at which a node's shard has that of its first segment, then of its end. */
  static int shardOf(long[] args, LongArray longs, int edgeSet, long id) {
    return (int) longs.get(edgeSet + 2) + HopBodies.shardOf(id, (int) args[SHARDS]);
  }

  static long keyOf(long[] args, LongArray longs, int row, int batch, int edgeSet) {
    return Seeds.child(
        HopBodies.rowStream(args[KEYS + batch], 0, longs.get(edgeSet)), idOf(args, longs, row));
  }
}
