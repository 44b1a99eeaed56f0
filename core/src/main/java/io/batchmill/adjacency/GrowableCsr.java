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
 * Stores edges as compressed sparse rows (CSR) with spare capacity in each row. A node's edges are
 * one range of offsets, in order of arrival. A range that outgrows its capacity moves to the free
 * end of the arrays, and when that is used up all ranges are packed again, so an add takes
 * amortized constant time.
 */
final class GrowableCsr {
  /** This is low enough that the spare capacity which {@link #pack} adds still fits an array. */
  static final int MAX_EDGES = 1 << 27;

  private static final int ROWS_PER_SLICE = 1 << 12;

  final RowPointerTable rowPointers = new RowPointerTable();
  private PackedArray[] columns;
  private int capacity = RowPointerTable.FIRST_OFFSET;
  private int end = RowPointerTable.FIRST_OFFSET;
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

  /** Returns a column. It and all offsets into it are valid until edges are added or removed. */
  PackedArray column(int index) {
    return columns[index];
  }

  long range(long node) {
    return rowPointers.range(rowPointers.find(node));
  }

  /** Appends edges. The table has this store's columns, followed by the node of each edge. */
  void append(Table edges) {
    if ((long) size + edges.size() > MAX_EDGES) {
      throw new IllegalStateException(
          "a shard holds at most " + MAX_EDGES + " edges of a kind; the feed needs more shards");
    }
    edges.forEachSlice(ROWS_PER_SLICE, this::appendSlice);
  }

  private void appendSlice(Table edges) {
    int[] slots = rowPointers.addAll(edges.column(columns.length));
    int[] offsets = new int[slots.length];
    int[] fullSlots = new int[slots.length];
    int count = 0;
    for (int i = 0; i < slots.length; i++) {
      long range = rowPointers.lengthen(slots[i]);
      offsets[i] = RowPointerTable.length(range);
      // This collects each range that has just outgrown its capacity, without a branch.
      fullSlots[count] = slots[i];
      count += RowPointerTable.end(range) == rowPointers.limit(slots[i]) ? 1 : 0;
    }
    size += slots.length;
    makeRoom(fullSlots, count);
    for (int i = 0; i < slots.length; i++) {
      offsets[i] += RowPointerTable.start(rowPointers.range(slots[i]));
    }
    for (int column = 0; column < columns.length; column++) {
      columns[column].scatter(offsets, edges.column(column));
    }
  }

  private void makeRoom(int[] fullSlots, int count) {
    int[] capacities = new int[count];
    long needed = 0;
    for (int i = 0; i < count; i++) {
      capacities[i] = RowPointerTable.length(rowPointers.range(fullSlots[i])) * 3 / 2;
      needed += capacities[i];
    }
    if (end + needed > capacity) {
      pack();
    } else {
      moveToEnd(fullSlots, capacities, columns);
    }
  }

  /**
   * Copies all ranges to new arrays. Each gets a quarter more capacity than it needs, and the free
   * end gets a quarter of the total.
   */
  private void pack() {
    int[] slots = new int[rowPointers.slots()];
    int count = 0;
    for (int slot = 0; slot < slots.length; slot++) {
      slots[count] = slot;
      count += rowPointers.range(slot) == 0 ? 0 : 1;
    }
    int[] capacities = new int[count];
    long needed = RowPointerTable.FIRST_OFFSET;
    for (int i = 0; i < count; i++) {
      capacities[i] = (5 * RowPointerTable.length(rowPointers.range(slots[i])) + 2) / 4;
      needed += capacities[i];
    }
    capacity = (int) Math.min(needed + needed / 4, PackedArray.MAX_ELEMENTS);
    end = RowPointerTable.FIRST_OFFSET;
    moveToEnd(
        slots,
        capacities,
        Arrays.stream(columns).map(old -> old.resized(capacity)).toArray(PackedArray[]::new));
  }

  private void moveToEnd(int[] slots, int[] capacities, PackedArray[] targets) {
    int[] from = new int[capacities.length];
    int[] lengths = new int[capacities.length];
    int first = end;
    for (int i = 0; i < capacities.length; end += capacities[i++]) {
      long range = rowPointers.range(slots[i]);
      from[i] = RowPointerTable.start(range);
      lengths[i] = Math.min(RowPointerTable.length(range), rowPointers.limit(slots[i]) - from[i]);
      rowPointers.set(slots[i], end, RowPointerTable.length(range), end + capacities[i]);
    }
    for (int column = 0; column < columns.length; column++) {
      PackedArray source = columns[column];
      for (int i = 0, to = first;
          i < capacities.length && !source.isConstant();
          to += capacities[i++]) {
        source.copy(from[i], targets[column], to, lengths[i]);
      }
    }
    columns = targets;
  }

  /**
   * Removes a node's edges at the given ascending offsets. Older edges move up to close the gaps,
   * so removing the oldest edges moves nothing. The offsets of other nodes stay valid.
   */
  void remove(long node, IntList offsets) {
    int slot = rowPointers.find(node);
    int start = RowPointerTable.start(rowPointers.range(slot));
    int count = offsets.size();
    for (int i = count - 1; i >= 0; i--) {
      int from = i == 0 ? start : offsets.getInt(i - 1) + 1;
      for (int column = 0; column < columns.length && from < offsets.getInt(i); column++) {
        columns[column].copy(from, columns[column], from + count - i, offsets.getInt(i) - from);
      }
    }
    if (count > 0) {
      rowPointers.set(
          slot,
          start + count,
          RowPointerTable.length(rowPointers.range(slot)) - count,
          rowPointers.limit(slot));
      size -= count;
    }
  }

  /** Shrinks the arrays if most of their capacity is unused. */
  void trim() {
    if (size < capacity / 4) {
      rowPointers.rehash(0);
      pack();
    }
  }

  /** Emits all edges, in tables with the layout that {@link #append} takes. */
  void export(int rowsPerTable, Consumer<Table> out) {
    IntArrayList offsets = new IntArrayList();
    LongArrayList nodes = new LongArrayList();
    int left = size;
    for (int slot = 0; slot < rowPointers.slots(); slot++) {
      for (int i = 0; i < RowPointerTable.length(rowPointers.range(slot)); i++) {
        offsets.add(RowPointerTable.start(rowPointers.range(slot)) + i);
        nodes.add(rowPointers.node(slot));
        if (--left == 0 || offsets.size() == rowsPerTable) {
          Stream<Column> values =
              Arrays.stream(columns)
                  .map(column -> Column.of(offsets.size(), row -> column.get(offsets.getInt(row))));
          out.accept(
              new Table(Stream.concat(values, Stream.of(Column.of(nodes))).toList(), List.of()));
          offsets.clear();
          nodes.clear();
        }
      }
    }
  }
}
