package io.batchmill.tornado;

/**
 * Gives each thread several items, a group's width apart. Neighbouring threads of a GPU then still
 * read neighbouring addresses, and a CPU runs a short loop in which cache misses overlap.
 */
final class Stripes {
  /** The threads of a work group. */
  static final int GROUP = 32;

  private static final int ITEMS_PER_GROUP = 32 * GROUP;

  private Stripes() {}

  static int threadsFor(int items) {
    return Math.ceilDiv(items, ITEMS_PER_GROUP) * GROUP;
  }

  static int first(int thread) {
    return (thread & -GROUP) * (ITEMS_PER_GROUP / GROUP) + (thread & (GROUP - 1));
  }

  static int end(int thread, long items) {
    return Math.min(first(thread) + ITEMS_PER_GROUP, (int) items);
  }
}
