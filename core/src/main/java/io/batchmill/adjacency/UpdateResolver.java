package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;

/**
 * Works out, in input order, what some updates do to the edges that are already there: deletes, and
 * adds that replace their duplicates. It reads each node that they touch once, and changes nothing.
 */
final class UpdateResolver {
  private final EdgeUpdates updates;
  private final AdjacencySettings.Duplicates duplicates;
  private final long[] weights;
  private final Int2LongOpenHashMap removedAdds = new Int2LongOpenHashMap();
  private final Long2ObjectOpenHashMap<Int2LongOpenHashMap> removedOfNode =
      new Long2ObjectOpenHashMap<>();

  /** One live edge: at a place in the lane, or in a row of the updates. */
  private record Copy(boolean inLane, int index, long relation, long id, long weight) {}

  UpdateResolver(EdgeUpdates updates, AdjacencySettings.Duplicates duplicates, EdgeSet edgeSet) {
    this.updates = updates;
    this.duplicates = duplicates;
    this.weights = updates.field(EdgeField.WEIGHT).toLongs();
    removedAdds.defaultReturnValue(Long.MAX_VALUE);
    Long2ObjectOpenHashMap<Long2ObjectOpenHashMap<List<Copy>>> touched =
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
        .forEach(node -> findCopies(edgeSet, node.getLongKey(), node.getValue()));
    for (int row = 0; row < updates.size(); row++) {
      Long2ObjectOpenHashMap<List<Copy>> ofNode = touched.get(updates.nodes().get(row));
      List<Copy> copies = ofNode == null ? null : ofNode.get(neighbours.get(row));
      if (copies != null) {
        play(row, copies);
      }
    }
  }

  private boolean removes(int row) {
    return updates.operation(row) != EdgeUpdates.ADD
        || duplicates != AdjacencySettings.Duplicates.KEEP;
  }

  private static void findCopies(
      EdgeSet edgeSet, long node, Long2ObjectOpenHashMap<List<Copy>> byNeighbour) {
    long run = edgeSet.edges.run(node);
    PackedArray neighbours = edgeSet.column(EdgeField.NEIGHBOUR);
    for (int place = RowPointerTable.start(run), end = place + RowPointerTable.length(run);
        place < end;
        place++) {
      List<Copy> copies = byNeighbour.get(neighbours.get(place));
      if (copies != null) {
        copies.add(
            new Copy(
                true,
                place,
                edgeSet.column(EdgeField.RELATION).get(place),
                edgeSet.column(EdgeField.ID).get(place),
                edgeSet.column(EdgeField.WEIGHT).get(place)));
      }
    }
  }

  private void play(int row, List<Copy> copies) {
    int operation = updates.operation(row);
    long relation = updates.field(EdgeField.RELATION).get(row);
    long id = updates.field(EdgeField.ID).get(row);
    if (removes(row)) {
      copies.removeIf(
          copy -> {
            boolean matches =
                copy.relation() == relation
                    && (operation != EdgeUpdates.DELETE_BY_ID || copy.id() == id);
            if (matches) {
              remove(copy, row);
            }
            return matches;
          });
    }
    if (operation == EdgeUpdates.ADD) {
      copies.add(new Copy(false, row, relation, id, weights[row]));
    }
  }

  private void remove(Copy copy, int row) {
    Int2LongOpenHashMap removed =
        copy.inLane()
            ? removedOfNode.computeIfAbsent(
                updates.nodes().get(row), (long node) -> new Int2LongOpenHashMap(1))
            : removedAdds;
    removed.put(copy.index(), updates.field(EdgeField.TIME).get(row));
    if (duplicates == AdjacencySettings.Duplicates.SUM) {
      weights[row] =
          Float.floatToIntBits(
              Float.intBitsToFloat((int) copy.weight()) + Float.intBitsToFloat((int) weights[row]));
    }
  }

  /** Passes on each node that loses edges, with their places and the times of their removal. */
  void forEachNode(ObjLongConsumer<Int2LongOpenHashMap> action) {
    removedOfNode
        .long2ObjectEntrySet()
        .forEach(node -> action.accept(node.getValue(), node.getLongKey()));
  }

  /** The time of the later update that removes an add; {@code Long.MAX_VALUE} if none does. */
  long removedAt(int row) {
    return removedAdds.get(row);
  }

  /** The weights of the updates, with those of the duplicates that they replace added in. */
  Column weights() {
    return Column.of(weights);
  }
}
