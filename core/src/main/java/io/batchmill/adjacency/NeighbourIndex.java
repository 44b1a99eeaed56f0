package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Tells negative sampling whether a node has a given neighbour. Neighbours must be node ordinals,
 * which count from 0. The edges of a node of low degree are scanned. A node of high degree (a hub)
 * gets a hash index at its first lookup, and later lookups add its new edges to that index.
 */
final class NeighbourIndex {
  private static final int MAX_SCAN_DEGREE = 512;

  private final GrowableCsr edges;
  private final Long2ObjectOpenHashMap<HubIndex> hubs = new Long2ObjectOpenHashMap<>();

  private static final class HubIndex {
    final Int2IntOpenHashMap edgeCounts;

    /** How many of the node's edges, counted from the oldest, are in the index. */
    int indexedEdges;

    /**
     * This costs a bit for every node, so it is built only when {@link #nonNeighbours} needs it.
     */
    @Nullable BitSet linked;

    HubIndex(int degree) {
      edgeCounts = new Int2IntOpenHashMap(degree);
    }

    void add(int neighbour) {
      indexedEdges++;
      edgeCounts.addTo(neighbour, 1);
      if (linked != null) {
        linked.set(neighbour);
      }
    }

    void remove(int neighbour) {
      indexedEdges--;
      if (edgeCounts.addTo(neighbour, -1) == 1) {
        edgeCounts.remove(neighbour);
        if (linked != null) {
          linked.clear(neighbour);
        }
      }
    }

    BitSet linked() {
      if (linked == null) {
        linked = new BitSet();
        edgeCounts.keySet().intStream().forEach(linked::set);
      }
      return linked;
    }
  }

  NeighbourIndex(GrowableCsr edges) {
    this.edges = edges;
  }

  boolean hasNeighbour(long node, long range, int neighbour) {
    return RowPointerTable.length(range) <= MAX_SCAN_DEGREE
        ? neighbours().contains(RowPointerTable.start(range), RowPointerTable.end(range), neighbour)
        : hub(node, range).edgeCounts.containsKey(neighbour);
  }

  /** Returns the ordinals below {@code nodeCount} that are not neighbours, ascending. */
  IntList nonNeighbours(long node, long range, int nodeCount) {
    BitSet linked =
        RowPointerTable.length(range) <= MAX_SCAN_DEGREE ? scan(range) : hub(node, range).linked();
    IntList found = new IntArrayList();
    for (int at = linked.nextClearBit(0); at < nodeCount; at = linked.nextClearBit(at + 1)) {
      found.add(at);
    }
    return found;
  }

  private BitSet scan(long range) {
    BitSet linked = new BitSet();
    for (int i = 0; i < RowPointerTable.length(range); i++) {
      linked.set((int) neighbours().get(RowPointerTable.start(range) + i));
    }
    return linked;
  }

  private HubIndex hub(long node, long range) {
    HubIndex hub =
        hubs.computeIfAbsent(node, (long unused) -> new HubIndex(RowPointerTable.length(range)));
    while (hub.indexedEdges < RowPointerTable.length(range)) {
      hub.add((int) neighbours().get(RowPointerTable.start(range) + hub.indexedEdges));
    }
    return hub;
  }

  private PackedArray neighbours() {
    return edges.column(EdgeField.NEIGHBOUR.index);
  }

  /** Must be called before the edges at these offsets are removed from the CSR. */
  void remove(long node, IntList offsets) {
    if (!hubs.containsKey(node)) {
      return;
    }
    HubIndex hub = hub(node, edges.range(node));
    for (int i = 0; i < offsets.size(); i++) {
      hub.remove((int) neighbours().get(offsets.getInt(i)));
    }
    if (RowPointerTable.length(edges.range(node)) - offsets.size() < MAX_SCAN_DEGREE / 2) {
      hubs.remove(node);
    }
  }
}
