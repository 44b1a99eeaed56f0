package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.random.Seeds;

/** A hash table from a node to its run of edges, which as a rule takes one cache miss. */
final class RowPointerTable {
  /** How many scattered loads are started together. */
  private static final int SWEEP = 256;

  /** No run starts here or below, so that a packed run of 0 can mark a free slot. */
  static final int FIRST_PLACE = 1;

  /** For each slot, a node and its packed run. */
  private long[] cells = new long[2];

  /** For each slot, where the room of its run ends. */
  private int[] limits = new int[1];

  private int used;

  static int start(long run) {
    return (int) (run >>> 32);
  }

  static int length(long run) {
    return (int) run;
  }

  int slots() {
    return limits.length;
  }

  int used() {
    return used;
  }

  long node(int slot) {
    return cells[2 * slot];
  }

  /** For {@link #start} and {@link #length}; 0 in a free slot. */
  long run(int slot) {
    return cells[2 * slot + 1];
  }

  int limit(int slot) {
    return limits[slot];
  }

  void set(int slot, int start, int length, int limit) {
    cells[2 * slot + 1] = (long) start << 32 | length;
    limits[slot] = limit;
  }

  /** Lengthens a run by one, whether or not it has room, and returns it as it was. */
  long lengthen(int slot) {
    return cells[2 * slot + 1]++;
  }

  /** The node's slot, or a free one. */
  int find(long node) {
    return probe(home(node), node);
  }

  private int home(long node) {
    // The size salts the hash: keys in another table's order would otherwise pile up.
    return (int) (((Seeds.scramble(node + limits.length) >>> 32) * limits.length) >>> 32);
  }

  private int probe(int home, long node) {
    int slot = home;
    while (node(slot) != node && run(slot) != 0) {
      slot = slot + 1 == limits.length ? 0 : slot + 1;
    }
    return slot;
  }

  /** Sets {@code runs[row]} to the run of {@code nodes[row]}, for a range of the rows. */
  void findAll(long[] nodes, int[] rows, int from, int to, long[] runs) {
    int[] homes = new int[Math.min(SWEEP, to - from)];
    long[] early = new long[homes.length];
    for (int first = from; first < to; first += SWEEP) {
      int count = Math.min(SWEEP, to - first);
      for (int i = 0; i < count; i++) {
        homes[i] = home(nodes[rows[first + i]]);
      }
      // A loop of loads alone, so that their cache misses overlap.
      for (int i = 0; i < count; i++) {
        early[i] = run(homes[i]);
      }
      for (int i = 0; i < count; i++) {
        int row = rows[first + i];
        runs[row] = early[i] == 0 ? 0 : run(probe(homes[i], nodes[row]));
      }
    }
  }

  /** The slot of each node. A new one gets an empty run. Earlier slots are void. */
  int[] addAll(Column nodes) {
    int[] slots = new int[nodes.size()];
    if (8L * (used + slots.length) >= 5L * slots()) {
      rehash(slots.length);
    }
    for (int i = 0; i < slots.length; i++) {
      slots[i] = home(nodes.get(i));
    }
    long[] early = new long[SWEEP];
    for (int first = 0; first < slots.length; first += SWEEP) {
      int end = Math.min(first + SWEEP, slots.length);
      for (int i = first; i < end; i++) {
        early[i - first] = run(slots[i]) + limits[slots[i]];
      }
      for (int i = first; i < end; i++) {
        slots[i] = probe(slots[i], nodes.get(i));
        if (early[i - first] == 0 || run(slots[i]) == 0) {
          claim(slots[i], nodes.get(i));
        }
      }
    }
    return slots;
  }

  private void claim(int slot, long node) {
    if (run(slot) == 0) {
      cells[2 * slot] = node;
      set(slot, FIRST_PLACE, 0, FIRST_PLACE);
      used++;
    }
  }

  /** Forgets the nodes without edges, and makes room for more. */
  void rehash(int more) {
    long[] oldCells = cells;
    int[] oldLimits = limits;
    used = 0;
    for (int slot = 0; slot < slots(); slot++) {
      used += Integer.signum(length(run(slot)));
    }
    limits = new int[Math.toIntExact(5L * (used + more) / 2 + 1)];
    cells = new long[Math.multiplyExact(2, limits.length)];
    for (int old = 0; old < oldLimits.length; old++) {
      long run = oldCells[2 * old + 1];
      if (length(run) > 0) {
        int slot = find(oldCells[2 * old]);
        cells[2 * slot] = oldCells[2 * old];
        set(slot, start(run), length(run), oldLimits[old]);
      }
    }
  }
}
