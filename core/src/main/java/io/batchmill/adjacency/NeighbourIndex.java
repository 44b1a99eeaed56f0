package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a node has a neighbour, where neighbours are node numbers. A short run is scanned.
 * A long one gets an index at the first question, which catches up with its run at each later one.
 */
final class NeighbourIndex {
  private static final int LONGEST_SCAN = 512;

  private final GrowableCsr edges;
  private final Long2ObjectOpenHashMap<Hub> hubs = new Long2ObjectOpenHashMap<>();

  private static final class Hub {
    final Int2IntOpenHashMap copies;

    /** How many of the run's first edges it has. */
    int indexed;

    /** Takes a bit for every node, so only a hub that is asked for {@link #unlinked} has it. */
    @Nullable BitSet linked;

    Hub(int degree) {
      copies = new Int2IntOpenHashMap(degree);
    }

    void add(int neighbour) {
      indexed++;
      copies.addTo(neighbour, 1);
      if (linked != null) {
        linked.set(neighbour);
      }
    }

    void remove(int neighbour) {
      indexed--;
      if (copies.addTo(neighbour, -1) == 1) {
        copies.remove(neighbour);
        if (linked != null) {
          linked.clear(neighbour);
        }
      }
    }

    BitSet linked() {
      if (linked == null) {
        linked = new BitSet();
        copies.keySet().intStream().forEach(linked::set);
      }
      return linked;
    }
  }

  NeighbourIndex(GrowableCsr edges) {
    this.edges = edges;
  }

  boolean links(long node, long run, int neighbour) {
    int start = RowPointerTable.start(run);
    return RowPointerTable.length(run) <= LONGEST_SCAN
        ? neighbours().contains(start, start + RowPointerTable.length(run), neighbour)
        : hub(node, run).copies.containsKey(neighbour);
  }

  /** The numbers below {@code population} that the node does not link to, ascending. */
  IntList unlinked(long node, long run, int population) {
    BitSet linked =
        RowPointerTable.length(run) <= LONGEST_SCAN ? scan(run) : hub(node, run).linked();
    IntList free = new IntArrayList();
    for (int at = linked.nextClearBit(0); at < population; at = linked.nextClearBit(at + 1)) {
      free.add(at);
    }
    return free;
  }

  private BitSet scan(long run) {
    BitSet linked = new BitSet();
    for (int i = 0; i < RowPointerTable.length(run); i++) {
      linked.set((int) neighbours().get(RowPointerTable.start(run) + i));
    }
    return linked;
  }

  private Hub hub(long node, long run) {
    Hub hub = hubs.computeIfAbsent(node, (long unused) -> new Hub(RowPointerTable.length(run)));
    while (hub.indexed < RowPointerTable.length(run)) {
      hub.add((int) neighbours().get(RowPointerTable.start(run) + hub.indexed));
    }
    return hub;
  }

  private PackedArray neighbours() {
    return edges.column(EdgeField.NEIGHBOUR.index);
  }

  /** Comes before the edges at these places are removed. */
  void remove(long node, IntList places) {
    if (!hubs.containsKey(node)) {
      return;
    }
    Hub hub = hub(node, edges.run(node));
    for (int i = 0; i < places.size(); i++) {
      hub.remove((int) neighbours().get(places.getInt(i)));
    }
    if (RowPointerTable.length(edges.run(node)) - places.size() < LONGEST_SCAN / 2) {
      hubs.remove(node);
    }
  }
}
