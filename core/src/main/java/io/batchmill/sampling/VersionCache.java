package io.batchmill.sampling;

import io.batchmill.columnar.Column;

/**
 * Remembers the versions of node features that the batches of one tick have read. Those batches
 * share most of their nodes, and a version costs one cache miss here against four in the store. Of
 * two nodes that share a slot, the later one stays.
 */
final class VersionCache {
  /** A version with this hash is read from the store each time. */
  static final long ABSENT = 0;

  private static final int MAX_SLOTS = 1 << 20;
  private static final int UNCACHED_REQUESTS = 32;

  /** Each slot is a node and its version. */
  private long[] slots = new long[0];

  private long lookups;
  private long requests;

  /** Counts a request. In a tick with few of them, filling the cache costs more than it saves. */
  boolean paysForNextRequest() {
    return ++requests > UNCACHED_REQUESTS;
  }

  /** Returns each row's version, or {@link #ABSENT}. */
  long[] find(Column nodes, Column types) {
    // The table grows with its use, so that small batches do not pay for a large one.
    int wanted = (int) Math.min(MAX_SLOTS, Long.highestOneBit(4 * lookups));
    if (2 * wanted > slots.length) {
      slots = new long[2 * wanted];
    }
    lookups += nodes.size();
    long[] versions = new long[nodes.size()];
    if (!holds(types.max())) {
      return versions;
    }
    for (int row = 0; row < versions.length; row++) {
      long node = nodes.get(row);
      int slot = slot(node, types.getInt(row));
      long difference = slots[slot] ^ node;
      // A mask in place of a branch lets the cache misses overlap.
      versions[row] = slots[slot + 1] & ~((difference | -difference) >> 63);
    }
    return versions;
  }

  void put(long node, int type, long version) {
    if (holds(type)) {
      int slot = slot(node, type);
      slots[slot] = node;
      slots[slot + 1] = version;
    }
  }

  private boolean holds(long type) {
    return 2 * type < slots.length;
  }

  /** Dense ids get different slots. So does one id in all types that the table {@link #holds}. */
  private int slot(long node, int type) {
    return (2 * ((int) (node ^ (node >>> 20) ^ (node >>> 40)) + type)) & (slots.length - 1);
  }
}
