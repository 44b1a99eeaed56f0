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

/** The edges of one shard that are drawn from together, each node's in order of arrival. */
public final class EdgeSet {
  /** After the fields: 0, or for an edge that lingers after its delete, an index of its time. */
  private static final int DOOM = EdgeField.values().length;

  final GrowableCsr edges = new GrowableCsr(DOOM + 1);
  final NeighbourIndex links = new NeighbourIndex(edges);

  private final AdjacencySettings settings;
  private final ExpiryQueue expiry = new ExpiryQueue();
  private final LongArrayList doomTimes = LongArrayList.of(Long.MAX_VALUE);
  private final LongSet doomedNodes = new LongOpenHashSet();

  EdgeSet(AdjacencySettings settings) {
    this.settings = settings;
  }

  PackedArray column(EdgeField field) {
    return edges.column(field.index);
  }

  /** The time of the delete that an edge lingers after; {@code Long.MAX_VALUE} if there is none. */
  long deletedAt(int place) {
    return doomTimes.getLong((int) edges.column(DOOM).get(place));
  }

  /** Takes updates in input order. Adds from before {@code oldestKept} do not stay. */
  void apply(EdgeUpdates updates, long oldestKept) {
    if (!updates.hasDeletes() && settings.duplicates() == AdjacencySettings.Duplicates.KEEP) {
      append(updates, Column.constant(updates.size(), 0), oldestKept);
      return;
    }
    UpdateResolver replay = new UpdateResolver(updates, settings.duplicates(), this);
    replay.forEachNode(settings.timedDeletes() ? this::doom : this::kill);
    IntArrayList staying = new IntArrayList();
    LongArrayList dooms = new LongArrayList();
    for (int row = 0; row < updates.size(); row++) {
      long removedAt = replay.removedAt(row);
      boolean stays = removedAt == Long.MAX_VALUE;
      if (updates.operation(row) == EdgeUpdates.ADD && (stays || settings.timedDeletes())) {
        staying.add(row);
        dooms.add(stays ? 0 : newDoom(updates.nodes().get(row), removedAt));
      }
    }
    append(
        updates.with(EdgeField.WEIGHT, replay.weights()).select(staying.toIntArray()),
        Column.of(dooms),
        oldestKept);
    edges.trim();
  }

  /** Takes adds that {@link #export} gave. */
  void restore(EdgeUpdates adds) {
    append(adds, Column.constant(adds.size(), 0), Long.MIN_VALUE);
  }

  private void append(EdgeUpdates adds, Column dooms, long oldestKept) {
    Table rows =
        EdgeField.table(adds::field).withColumnAppended(dooms).withColumnAppended(adds.nodes());
    Column times = adds.field(EdgeField.TIME);
    if (times.min() < oldestKept) {
      rows = rows.filter(row -> times.get(row) >= oldestKept);
    }

    edges.append(rows);

    if (settings.retention() != AdjacencySettings.FOREVER && rows.size() > 0) {
      expiry.add(EdgeField.TIME.in(rows), rows.column(DOOM + 1));
    }
  }

  private void doom(Int2LongOpenHashMap timeByPlace, long node) {
    for (Int2LongMap.Entry delete : timeByPlace.int2LongEntrySet()) {
      if (delete.getLongValue() < deletedAt(delete.getIntKey())) {
        edges.column(DOOM).set(delete.getIntKey(), newDoom(node, delete.getLongValue()));
      }
    }
  }

  private int newDoom(long node, long time) {
    doomedNodes.add(node);
    doomTimes.add(time);
    return doomTimes.size() - 1;
  }

  private void kill(Int2LongOpenHashMap timeByPlace, long node) {
    IntArrayList places = new IntArrayList(timeByPlace.keySet());
    places.unstableSort(null);
    remove(node, places);
  }

  boolean hasDoomed() {
    return !doomedNodes.isEmpty();
  }

  /** Lets go of the edges that lingered after their deletes, and of those before a time. */
  void enterWindow(long oldestKept) {
    if (hasDoomed()) {
      doomedNodes.forEach(
          (long node) ->
              removeFirst(node, Integer.MAX_VALUE, place -> edges.column(DOOM).get(place) != 0));
      doomedNodes.clear();
      doomTimes.size(1);
    }
    if (expiry.hasBefore(oldestKept)) {
      PackedArray times = column(EdgeField.TIME);
      for (Long2IntMap.Entry node : expiry.takeBefore(oldestKept).long2IntEntrySet()) {
        removeFirst(node.getLongKey(), node.getIntValue(), at -> times.get(at) < oldestKept);
      }
    }
    edges.trim();
  }

  private void removeFirst(long node, int most, IntPredicate goes) {
    long run = edges.run(node);
    int end = RowPointerTable.start(run) + RowPointerTable.length(run);
    IntArrayList places = new IntArrayList();
    for (int place = RowPointerTable.start(run); place < end && places.size() < most; place++) {
      if (goes.test(place)) {
        places.add(place);
      }
    }
    remove(node, places);
  }

  private void remove(long node, IntList places) {
    links.remove(node, places);
    edges.remove(node, places);
  }

  /** Passes on the edges as adds to the lane with this number. None may be doomed. */
  void export(int number, Consumer<EdgeUpdates> out) {
    edges.export(
        ShardChangelog.SEGMENT_ROWS,
        rows -> out.accept(EdgeUpdates.adds(number, rows.column(DOOM + 1), rows)));
  }
}
