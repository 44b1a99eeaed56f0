package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * Holds the edges of one shard that are sampled together, such as those of one relation. It applies
 * adds, deletes and retention to a {@link GrowableCsr}, and keeps each node's edges in order of
 * arrival.
 */
final class EdgeSet {
  /**
   * The column that follows the edge fields. It holds 0 for a live edge, and an index into {@link
   * #deleteTimes} for a soft-deleted one.
   */
  private static final int DELETE_MARK = EdgeField.values().length;

  final GrowableCsr edges = new GrowableCsr(DELETE_MARK + 1);
  final NeighbourIndex neighbourIndex = new NeighbourIndex(edges);

  private final AdjacencySettings settings;
  private final ExpiryQueue expiry = new ExpiryQueue();
  private final LongArrayList deleteTimes = LongArrayList.of(Long.MAX_VALUE);
  private final LongSet nodesWithSoftDeletes = new LongOpenHashSet();

  EdgeSet(AdjacencySettings settings) {
    this.settings = settings;
  }

  PackedArray column(EdgeField field) {
    return edges.column(field.index);
  }

  /** Returns when an edge was soft-deleted, or {@code Long.MAX_VALUE} if it is live. */
  long deletedAt(int offset) {
    return deleteTimes.getLong((int) edges.column(DELETE_MARK).get(offset));
  }

  /** Applies updates, which are in input order. Adds before {@code oldestKept} are dropped. */
  void apply(EdgeUpdates updates, long oldestKept) {
    if (!updates.hasDeletes() && settings.duplicates() == AdjacencySettings.Duplicates.KEEP) {
      append(updates, Column.constant(updates.size(), 0), oldestKept);
      return;
    }
    UpdateResolver resolver = new UpdateResolver(updates, settings.duplicates(), this);
    resolver.forEachNode(settings.softDeletes() ? this::softDelete : this::hardDelete);
    IntArrayList keptRows = new IntArrayList();
    LongArrayList deleteMarks = new LongArrayList();
    for (int row = 0; row < updates.size(); row++) {
      long removedAt = resolver.removedAt(row);
      boolean stays = removedAt == Long.MAX_VALUE;
      if (updates.operation(row) == EdgeUpdates.ADD && (stays || settings.softDeletes())) {
        keptRows.add(row);
        deleteMarks.add(stays ? 0 : newDeleteMark(updates.nodes().get(row), removedAt));
      }
    }
    append(
        updates.with(EdgeField.WEIGHT, resolver.weights()).select(keptRows.toIntArray()),
        Column.of(deleteMarks),
        oldestKept);
    edges.trim();
  }

  /** Appends adds that {@link #export} wrote. Their duplicates are already resolved. */
  void restore(EdgeUpdates adds) {
    append(adds, Column.constant(adds.size(), 0), Long.MIN_VALUE);
  }

  private void append(EdgeUpdates adds, Column deleteMarks, long oldestKept) {
    Table rows =
        EdgeField.tableOf(adds::field)
            .withColumnAppended(deleteMarks)
            .withColumnAppended(adds.nodes());
    Column times = adds.field(EdgeField.TIME);
    if (times.min() < oldestKept) {
      rows = rows.filter(row -> times.get(row) >= oldestKept);
    }

    edges.append(rows);

    if (settings.retention() != AdjacencySettings.FOREVER && rows.size() > 0) {
      expiry.add(EdgeField.TIME.columnIn(rows), rows.column(DELETE_MARK + 1));
    }
  }

  private void softDelete(Int2LongOpenHashMap timeByOffset, long node) {
    for (Int2LongMap.Entry delete : timeByOffset.int2LongEntrySet()) {
      if (delete.getLongValue() < deletedAt(delete.getIntKey())) {
        edges
            .column(DELETE_MARK)
            .set(delete.getIntKey(), newDeleteMark(node, delete.getLongValue()));
      }
    }
  }

  private int newDeleteMark(long node, long time) {
    nodesWithSoftDeletes.add(node);
    deleteTimes.add(time);
    return deleteTimes.size() - 1;
  }

  private void hardDelete(Int2LongOpenHashMap timeByOffset, long node) {
    IntArrayList offsets = new IntArrayList(timeByOffset.keySet());
    offsets.unstableSort(null);
    remove(node, offsets);
  }

  boolean hasSoftDeletes() {
    return !nodesWithSoftDeletes.isEmpty();
  }

  /** Removes the soft-deleted edges, and the edges whose time is before {@code oldestKept}. */
  void enterWindow(long oldestKept) {
    if (hasSoftDeletes()) {
      nodesWithSoftDeletes.forEach(
          (long node) ->
              removeFirst(
                  node, Integer.MAX_VALUE, offset -> edges.column(DELETE_MARK).get(offset) != 0));
      nodesWithSoftDeletes.clear();
      deleteTimes.size(1);
    }
    if (expiry.hasBefore(oldestKept)) {
      PackedArray times = column(EdgeField.TIME);
      for (Long2IntMap.Entry node : expiry.takeBefore(oldestKept).long2IntEntrySet()) {
        removeFirst(node.getLongKey(), node.getIntValue(), at -> times.get(at) < oldestKept);
      }
    }
    edges.trim();
  }

  private void removeFirst(long node, int maxCount, IntPredicate shouldRemove) {
    long range = edges.range(node);
    int end = RowPointerTable.end(range);
    IntArrayList offsets = new IntArrayList();
    for (int offset = RowPointerTable.start(range);
        offset < end && offsets.size() < maxCount;
        offset++) {
      if (shouldRemove.test(offset)) {
        offsets.add(offset);
      }
    }
    remove(node, offsets);
  }

  private void remove(long node, IntList offsets) {
    neighbourIndex.remove(node, offsets);
    edges.remove(node, offsets);
  }

  /** Emits all edges as adds to the edge set with this number. None may be soft-deleted. */
  void export(int number, Consumer<EdgeUpdates> out) {
    edges.export(
        ShardChangelog.SEGMENT_ROWS,
        rows -> out.accept(EdgeUpdates.adds(number, rows.column(DELETE_MARK + 1), rows)));
  }
}
