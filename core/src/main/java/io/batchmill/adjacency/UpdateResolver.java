package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Works out which edges a batch of updates removes, either by a delete or by an add that replaces
 * its duplicates. It changes nothing itself.
 */
final class UpdateResolver implements Removals {
  private final EdgeUpdates updates;
  private final AdjacencySettings.Duplicates duplicates;
  private final EdgeSetVersion stored;
  private final long[] weights;
  private final long[] removedAt;
  private final Long2LongMap removedEdges = new Long2LongOpenHashMap();

  /** The edges that an update removes: those between two nodes, or only those with one id. */
  private record EdgeKey(long node, long neighbour, long relation, OptionalLong id) {
    /** A record's own hash collides for the pairs of small ids. */
    @Override
    public int hashCode() {
      return (int) Seeds.derive(Seeds.derive(node, neighbour), 31 * id.orElse(0) + relation);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof EdgeKey key
          && node == key.node
          && neighbour == key.neighbour
          && relation == key.relation
          && id.equals(key.id);
    }
  }

  /** The edges that a key matches, as far as the updates have been read. */
  private static final class Matches {
    final IntArrayList adds = new IntArrayList(0);
    boolean includesStored = true;
  }

  UpdateResolver(
      EdgeUpdates updates, AdjacencySettings.Duplicates duplicates, EdgeSetVersion stored) {
    this.updates = updates;
    this.duplicates = duplicates;
    this.stored = stored;
    this.weights = updates.field(EdgeField.WEIGHT).toLongs();
    this.removedAt = new long[updates.size()];
    Arrays.fill(removedAt, Long.MAX_VALUE);
    Map<EdgeKey, Matches> byKey = new HashMap<>();
    Matches[] removedBy = new Matches[updates.size()];
    for (int row = 0; row < updates.size(); row++) {
      if (updates.operation(row) != EdgeUpdates.ADD
          || duplicates != AdjacencySettings.Duplicates.KEEP) {
        removedBy[row] = byKey.computeIfAbsent(keyOf(row, isById(row)), unused -> new Matches());
      }
    }
    boolean anyById = updates.operations().max() == EdgeUpdates.DELETE_BY_ID;
    for (int row = 0; row < updates.size(); row++) {
      if (removedBy[row] != null) {
        remove(removedBy[row], row);
      }
      if (updates.operation(row) == EdgeUpdates.ADD) {
        addTo(removedBy[row] != null ? removedBy[row] : byKey.get(keyOf(row, false)), row);
        addTo(anyById ? byKey.get(keyOf(row, true)) : null, row);
      }
    }
  }

  private boolean isById(int row) {
    return updates.operation(row) == EdgeUpdates.DELETE_BY_ID;
  }

  private EdgeKey keyOf(int row, boolean byId) {
    return new EdgeKey(
        updates.nodes().get(row),
        updates.field(EdgeField.NEIGHBOUR).get(row),
        updates.field(EdgeField.RELATION).get(row),
        byId ? OptionalLong.of(updates.field(EdgeField.ID).get(row)) : OptionalLong.empty());
  }

  private static void addTo(@Nullable Matches matches, int row) {
    if (matches != null) {
      matches.adds.add(row);
    }
  }

  private void remove(Matches matches, int row) {
    long time = updates.field(EdgeField.TIME).get(row);
    if (matches.includesStored) {
      matches.includesStored = false;
      EdgeKey key = keyOf(row, isById(row));
      NodeEdges edges = stored.edgesOf(key.node);
      edges.anyTo(
          key.neighbour,
          key.id,
          edge -> {
            if (edges.get(EdgeField.RELATION, edge) == key.relation
                && !removedEdges.containsKey(edge)) {
              removedEdges.put(edge, time);
              addWeight(row, edges.get(EdgeField.WEIGHT, edge));
            }
            return false;
          });
    }
    for (int i = 0; i < matches.adds.size(); i++) {
      int add = matches.adds.getInt(i);
      if (removedAt[add] == Long.MAX_VALUE) {
        removedAt[add] = time;
        addWeight(row, weights[add]);
      }
    }
    matches.adds.clear();
  }

  private void addWeight(int row, long replaced) {
    if (duplicates == AdjacencySettings.Duplicates.SUM) {
      weights[row] =
          Float.floatToIntBits(
              Float.intBitsToFloat((int) replaced) + Float.intBitsToFloat((int) weights[row]));
    }
  }

  @Override
  public Long2LongMap removedEdges() {
    return removedEdges;
  }

  @Override
  public long removedAt(int row) {
    return removedAt[row];
  }

  /** Returns the updates' weights. Under {@code SUM} they include those of the replaced edges. */
  Column weights() {
    return Column.of(weights);
  }
}
