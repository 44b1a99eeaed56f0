package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Compressed sparse rows with room to grow. A node's edges are one run of places, in order of
 * arrival. A run that outgrows its room moves to the free end, and when that is used up all runs
 * are packed anew, so an edge is added in amortized constant time.
 */
final class GrowableCsr {
  /** Leaves the slack that packing adds. */
  static final int MOST_EDGES = 1 << 27;

  private static final int ROWS_AT_A_TIME = 1 << 12;

  final RowPointerTable runs = new RowPointerTable();
  private PackedArray[] columns;
  private int capacity = RowPointerTable.FIRST_PLACE;
  private int end = RowPointerTable.FIRST_PLACE;
  private int size;

  GrowableCsr(int columnCount) {
    columns =
        Stream.generate(() -> new PackedArray(capacity))
            .limit(columnCount)
            .toArray(PackedArray[]::new);
  }

  int size() {
    return size;
  }

  /** Valid, like the places in it, until edges are added or removed. */
  PackedArray column(int index) {
    return columns[index];
  }

  long run(long node) {
    return runs.run(runs.find(node));
  }

  /** Takes a table of the columns, followed by the node of each edge. */
  void append(Table edges) {
    if ((long) size + edges.size() > MOST_EDGES) {
      throw new IllegalStateException(
          "a shard holds at most " + MOST_EDGES + " edges of a kind; the feed needs more shards");
    }
    edges.forEachSlice(ROWS_AT_A_TIME, this::appendSlice);
  }

  private void appendSlice(Table edges) {
    int[] slots = runs.addAll(edges.column(columns.length));
    int[] places = new int[slots.length];
    int[] outgrown = new int[slots.length];
    int count = 0;
    for (int i = 0; i < slots.length; i++) {
      long run = runs.lengthen(slots[i]);
      places[i] = RowPointerTable.length(run);
      outgrown[count] = slots[i];
      count +=
          RowPointerTable.start(run) + RowPointerTable.length(run) == runs.limit(slots[i]) ? 1 : 0;
    }
    size += slots.length;
    makeRoom(outgrown, count);
    for (int i = 0; i < slots.length; i++) {
      places[i] += RowPointerTable.start(runs.run(slots[i]));
    }
    for (int column = 0; column < columns.length; column++) {
      columns[column].scatter(places, edges.column(column));
    }
  }

  private void makeRoom(int[] outgrown, int count) {
    int[] rooms = new int[count];
    long needed = 0;
    for (int i = 0; i < count; i++) {
      rooms[i] = RowPointerTable.length(runs.run(outgrown[i])) * 3 / 2;
      needed += rooms[i];
    }
    if (end + needed > capacity) {
      pack();
    } else {
      moveToEnd(outgrown, rooms, columns);
    }
  }

  /** Gives every run a quarter more room than it needs, and the free end a quarter of all that. */
  private void pack() {
    int[] slots = new int[runs.slots()];
    int count = 0;
    for (int slot = 0; slot < slots.length; slot++) {
      slots[count] = slot;
      count += runs.run(slot) == 0 ? 0 : 1;
    }
    int[] rooms = new int[count];
    long needed = RowPointerTable.FIRST_PLACE;
    for (int i = 0; i < count; i++) {
      rooms[i] = (5 * RowPointerTable.length(runs.run(slots[i])) + 2) / 4;
      needed += rooms[i];
    }
    capacity = (int) Math.min(needed + needed / 4, PackedArray.MOST_ELEMENTS);
    end = RowPointerTable.FIRST_PLACE;
    moveToEnd(
        slots,
        rooms,
        Arrays.stream(columns).map(old -> old.resized(capacity)).toArray(PackedArray[]::new));
  }

  private void moveToEnd(int[] slots, int[] rooms, PackedArray[] targets) {
    int[] from = new int[rooms.length];
    int[] held = new int[rooms.length];
    int first = end;
    for (int i = 0; i < rooms.length; end += rooms[i++]) {
      long run = runs.run(slots[i]);
      from[i] = RowPointerTable.start(run);
      held[i] = Math.min(RowPointerTable.length(run), runs.limit(slots[i]) - from[i]);
      runs.set(slots[i], end, RowPointerTable.length(run), end + rooms[i]);
    }
    for (int column = 0; column < columns.length; column++) {
      PackedArray source = columns[column];
      for (int i = 0, to = first; i < rooms.length && !source.isConstant(); to += rooms[i++]) {
        source.copy(from[i], targets[column], to, held[i]);
      }
    }
    columns = targets;
  }

  /**
   * Removes a node's edges at ascending places. The older ones close the gaps, so removing the
   * oldest edges moves nothing. Other nodes' places stay valid.
   */
  void remove(long node, IntList places) {
    int slot = runs.find(node);
    int start = RowPointerTable.start(runs.run(slot));
    int count = places.size();
    for (int i = count - 1; i >= 0; i--) {
      int from = i == 0 ? start : places.getInt(i - 1) + 1;
      for (int column = 0; column < columns.length && from < places.getInt(i); column++) {
        columns[column].copy(from, columns[column], from + count - i, places.getInt(i) - from);
      }
    }
    if (count > 0) {
      runs.set(
          slot, start + count, RowPointerTable.length(runs.run(slot)) - count, runs.limit(slot));
      size -= count;
    }
  }

  /** Gives the space back if most of it is unused. */
  void trim() {
    if (size < capacity / 4) {
      runs.rehash(0);
      pack();
    }
  }

  /** Passes on all edges, in tables as {@link #append} takes them. */
  void export(int rowsAtATime, Consumer<Table> out) {
    IntArrayList places = new IntArrayList();
    LongArrayList nodes = new LongArrayList();
    int left = size;
    for (int slot = 0; slot < runs.slots(); slot++) {
      for (int i = 0; i < RowPointerTable.length(runs.run(slot)); i++) {
        places.add(RowPointerTable.start(runs.run(slot)) + i);
        nodes.add(runs.node(slot));
        if (--left == 0 || places.size() == rowsAtATime) {
          Stream<Column> values =
              Arrays.stream(columns)
                  .map(column -> Column.of(places.size(), row -> column.get(places.getInt(row))));
          out.accept(
              new Table(Stream.concat(values, Stream.of(Column.of(nodes))).toList(), List.of()));
          places.clear();
          nodes.clear();
        }
      }
    }
  }
}
