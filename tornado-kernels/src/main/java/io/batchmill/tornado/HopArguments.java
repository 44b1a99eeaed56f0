package io.batchmill.tornado;

import io.batchmill.kernel.HopRequest;

/**
 * Names the slots of the array that every kernel of a hop takes. TornadoVM would compile a plain
 * argument into the kernel. An address is an index into the longs or the ints of {@link
 * DeviceMemory}.
 *
 * <p>The nodes of all batches are listed batch by batch. A <i>row</i> is a node with one of its
 * edge sets. The <i>elements</i> of a batch are its nodes so far, then the edges of this hop.
 */
final class HopArguments {
  static final int MAX_TASKS = 8;

  // Copying from the staging buffer.
  static final int TARGET = 0;
  static final int TARGET_IS_INTS = 1;

  // Counts and settings.
  static final int BATCHES = 2;
  static final int SHARDS = 3;
  static final int TYPES = 4;
  static final int ROWS_PER_NODE = 5;
  static final int ROWS = 6;

  /** 0 if this hop hides nothing, and else 1 plus the ordinal of what it hides by. */
  static final int HIDDEN_BY = 7;

  /** How many of {@link #ROW_STARTS} are summed up, in blocks. */
  static final int SCANNED = 8;

  /** How many chunks of elements a batch has, and how many partitions of nodes. */
  static final int PARTS = 9;

  /** The most segments that a shard has. */
  static final int SEGMENTS = 10;

  static final int COLUMN = 11;

  /** Whether reading this column also finds the elements' types. */
  static final int FINDS_TYPES = 12;

  // Addresses of longs.
  /** For each type and row of a node: the edge set's number, its fanout and its shards' address. */
  static final int EDGE_SETS = 13;

  static final int NEIGHBOUR_TYPES = 14;
  static final int HIDDEN = 15;
  static final int NODES = 16;
  static final int NEXT_NODES = 17;

  /** For each row and each segment of its shard: the first offset, and below it the live edges. */
  static final int RANGES = 18;

  static final int BLOCK_SUMS = 19;
  static final int SPARES = 20;

  /**
   * Each edge's place, and later its neighbour. A node has the complement of its index, then its
   * id.
   */
  static final int ELEMENTS = 21;

  static final int VALUES = 22;

  // Addresses of ints.
  static final int HIDDEN_STARTS = 23;
  static final int NODE_TYPES = 24;
  static final int NEXT_NODE_TYPES = 25;
  static final int DEGREES = 26;

  static final int ATTEMPTS = 27;

  /**
   * For each row its edges and, if any are hidden, its drawn and its hidden ones; then their sums.
   */
  static final int ROW_STARTS = 28;

  static final int ELEMENT_TYPES = 29;
  static final int PARTITION_STARTS = 30;

  /** The elements by partition, and later the position of each. */
  static final int ORDER = 31;

  static final int SLOTS = 32;
  static final int FIRSTS = 33;
  static final int CHUNK_STARTS = 34;

  /** The number of threads of each task of a launch. */
  static final int THREADS = 35;

  // Each of these has a slot for every batch, and one more.
  private static final int PER_BATCH = HopRequest.MAX_BATCHES + 1;
  static final int NODE_STARTS = THREADS + MAX_TASKS;
  static final int FRONTIER_STARTS = NODE_STARTS + PER_BATCH;
  static final int ELEMENT_STARTS = FRONTIER_STARTS + PER_BATCH;
  static final int KEYS = ELEMENT_STARTS + PER_BATCH;
  static final int RELATIONS = KEYS + PER_BATCH;
  static final int REVERSES = RELATIONS + PER_BATCH;

  static final int STAMP = REVERSES + PER_BATCH;
  static final int SIZE = STAMP + 1;

  private HopArguments() {}

  /**
   * Returns whether this thread has work. Each task passes the launch's number on to the next,
   * which would otherwise follow addresses that a refused call has left stale.
   */
  static boolean begin(int thread, long[] args, long[] stamps, int task) {
    if (thread == 0) {
      stamps[task + 1] = stamps[task] == args[STAMP] ? args[STAMP] : 0;
    }
    return thread < (stamps[task] == args[STAMP] ? args[THREADS + task] : 0);
  }
}
