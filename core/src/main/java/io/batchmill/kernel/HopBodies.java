package io.batchmill.kernel;

import io.batchmill.random.Seeds;

/**
 * The arithmetic of a hop for one node or edge, which the CPU's sampler and a device's kernels
 * share. It keeps to the subset of Java that docs/kernels.md describes.
 */
public final class HopBodies {
  private HopBodies() {}

  /** Returns the shard of a node. It depends on the id alone, not on the node's type. */
  public static int shardOf(long node, int shards) {
    return Seeds.below(Seeds.scramble(node), shards);
  }

  /** Returns the half of a node's hash that does not choose its shard. */
  public static long rowHash(long node) {
    return (int) Seeds.scramble(node);
  }

  /**
   * Returns the slot of a row table at which the search for a node starts. The last one is free.
   */
  public static int homeSlot(long node, int slotCount, long firstHash, long lastHash, long scale) {
    long hash = rowHash(node);
    return ((hash - firstHash) | (lastHash - hash)) < 0
        ? slotCount - 1
        : (int) (((hash - firstHash) * scale) >> 32);
  }

  /** Returns the scrambled key from which {@link Seeds#child} derives that of each node. */
  public static long rowStream(long batchKey, long salt, long edgeSet) {
    return Seeds.child(batchKey, salt << 32 | edgeSet);
  }

  /**
   * Returns how many ranks a row with hidden edges draws. Spares make up for those, and each
   * attempt that leaves too few doubles the number.
   */
  public static int lengthWithSpares(int degree, int wanted, int hiddenCount, int attempt) {
    long length = ((long) wanted + hiddenCount) << attempt;
    return length < degree ? (int) length : degree;
  }

  /** Equals {@code Seeds.derive(attemptKey, "spares")}; a device has no strings. */
  public static long discardKey(long attemptKey) {
    long key = Seeds.derive(Seeds.derive(Seeds.derive(attemptKey, 6), 's'), 'p');
    return Seeds.derive(Seeds.derive(Seeds.derive(Seeds.derive(key, 'a'), 'r'), 'e'), 's');
  }

  /** Returns which of a row's edges the last one replaces while there are too many. */
  public static int discarded(long discardKey, int size) {
    return Seeds.below(Seeds.derive(discardKey, size), size);
  }

  /** A hash of an edge's other end and its id, which no node's id equals but by chance. */
  public static long hiddenKey(long neighbour, long id) {
    return Seeds.derive(neighbour, id);
  }
}
