package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;

/**
 * Works out which edges a batch of updates removes, either by a delete or by an add that replaces
 * its duplicates. It reads the edges of each affected node once, and changes nothing itself.
 */
final class UpdateResolver {
  private final EdgeUpdates updates;
  private final AdjacencySettings.Duplicates duplicates;
  private final long[] weights;
  private final Int2LongOpenHashMap removedAdds = new Int2LongOpenHashMap();
  private final Long2ObjectOpenHashMap<Int2LongOpenHashMap> removedOfNode =
      new Long2ObjectOpenHashMap<>();

  /** An edge whose index is an offset in the edge set if it is stored, and else an update's row. */
  private record LiveEdge(boolean stored, int index, long relation, long id, long weight) {}

  UpdateResolver(EdgeUpdates updates, AdjacencySettings.Duplicates duplicates, EdgeSet edgeSet) {
    this.updates = updates;
    this.duplicates = duplicates;
    this.weights = updates.field(EdgeField.WEIGHT).toLongs();
    removedAdds.defaultReturnValue(Long.MAX_VALUE);
    Long2ObjectOpenHashMap<Long2ObjectOpenHashMap<List<LiveEdge>>> touched =
        new Long2ObjectOpenHashMap<>();
    Column neighbours = updates.field(EdgeField.NEIGHBOUR);
    for (int row = 0; row < updates.size(); row++) {
      if (removes(row)) {
        touched
            .computeIfAbsent(
                updates.nodes().get(row), (long node) -> new Long2ObjectOpenHashMap<>(1))
            .computeIfAbsent(neighbours.get(row), (long neighbour) -> new ArrayList<>(1));
      }
    }
    touched
        .long2ObjectEntrySet()
        .forEach(node -> findStoredEdges(edgeSet, node.getLongKey(), node.getValue()));
    for (int row = 0; row < updates.size(); row++) {
      Long2ObjectOpenHashMap<List<LiveEdge>> ofNode = touched.get(updates.nodes().get(row));
      List<LiveEdge> parallelEdges = ofNode == null ? null : ofNode.get(neighbours.get(row));
      if (parallelEdges != null) {
        resolveRow(row, parallelEdges);
      }
    }
  }

  private boolean removes(int row) {
    return updates.operation(row) != EdgeUpdates.ADD
        || duplicates != AdjacencySettings.Duplicates.KEEP;
  }

  private static void findStoredEdges(
      EdgeSet edgeSet, long node, Long2ObjectOpenHashMap<List<LiveEdge>> byNeighbour) {
    long range = edgeSet.edges.range(node);
    PackedArray neighbours = edgeSet.column(EdgeField.NEIGHBOUR);
    for (int offset = RowPointerTable.start(range), end = RowPointerTable.end(range);
        offset < end;
        offset++) {
      List<LiveEdge> parallelEdges = byNeighbour.get(neighbours.get(offset));
      if (parallelEdges != null) {
        parallelEdges.add(
            new LiveEdge(
                true,
                offset,
                edgeSet.column(EdgeField.RELATION).get(offset),
                edgeSet.column(EdgeField.ID).get(offset),
                edgeSet.column(EdgeField.WEIGHT).get(offset)));
      }
    }
  }

  private void resolveRow(int row, List<LiveEdge> parallelEdges) {
    int operation = updates.operation(row);
    long relation = updates.field(EdgeField.RELATION).get(row);
    long id = updates.field(EdgeField.ID).get(row);
    if (removes(row)) {
      parallelEdges.removeIf(
          edge -> {
            boolean matches =
                edge.relation() == relation
                    && (operation != EdgeUpdates.DELETE_BY_ID || edge.id() == id);
            if (matches) {
              remove(edge, row);
            }
            return matches;
          });
    }
    if (operation == EdgeUpdates.ADD) {
      parallelEdges.add(new LiveEdge(false, row, relation, id, weights[row]));
    }
  }

  private void remove(LiveEdge edge, int row) {
    Int2LongOpenHashMap removed =
        edge.stored()
            ? removedOfNode.computeIfAbsent(
                updates.nodes().get(row), (long node) -> new Int2LongOpenHashMap(1))
            : removedAdds;
    removed.put(edge.index(), updates.field(EdgeField.TIME).get(row));
    if (duplicates == AdjacencySettings.Duplicates.SUM) {
      weights[row] =
          Float.floatToIntBits(
              Float.intBitsToFloat((int) edge.weight()) + Float.intBitsToFloat((int) weights[row]));
    }
  }

  /** Visits each node that loses stored edges, with the time of removal by offset. */
  void forEachNode(ObjLongConsumer<Int2LongOpenHashMap> action) {
    removedOfNode
        .long2ObjectEntrySet()
        .forEach(node -> action.accept(node.getValue(), node.getLongKey()));
  }

  /** Returns the time of the later update that removes an add, or {@code Long.MAX_VALUE}. */
  long removedAt(int row) {
    return removedAdds.get(row);
  }

  /** Returns the updates' weights. Under {@code SUM} they include those of the replaced edges. */
  Column weights() {
    return Column.of(weights);
  }
}
