package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds a node's edges to a neighbour in the long rows of a {@link Segment}. For each such row, it
 * lists the positions of the edges by the hash of their neighbour, then by neighbour, then by id. A
 * filter of one byte per edge answers most lookups of an absent neighbour with one cache miss.
 */
final class NeighbourIndex {
  private static final int POSITIONS = 0;
  private static final int FILTER = 1;

  final ColumnFile file;
  private final Segment segment;

  /** Where a row's list starts, by the offset at which the row starts. */
  private final Int2IntOpenHashMap listStarts = new Int2IntOpenHashMap();

  NeighbourIndex(Segment segment, int maxUnindexedRow, @Nullable Path folder) {
    this.segment = segment;
    LongArrayList rows = new LongArrayList();
    int size = 0;
    int longest = 0;
    for (int slot = 0; slot < segment.rowTable.slotCount(); slot++) {
      int from = segment.rowTable.startAt(slot);
      int to = segment.rowTable.startAt(slot + 1);
      if (to - from > maxUnindexedRow) {
        rows.add(RowTable.range(from, to));
        listStarts.put(from, size);
        size += to - from;
        longest = Math.max(longest, to - from);
      }
    }
    PackedColumn.Builder positions = new PackedColumn.Builder(size, 0, longest);
    PackedColumn.Builder filter = new PackedColumn.Builder(size, 0, 0xFF);
    rows.forEach(
        (long row) -> addRow(RowTable.start(row), RowTable.length(row), positions, filter));
    file = ColumnFile.of(folder, 2, column -> (column == POSITIONS ? positions : filter).build());
  }

  private void addRow(
      int from, int length, PackedColumn.Builder positions, PackedColumn.Builder filter) {
    int[] byId =
        EdgeOrder.sortBy(IndexSort.identity(length), at -> segment.get(EdgeField.ID, from + at));
    Column neighbours = Column.of(length, at -> segment.get(EdgeField.NEIGHBOUR, from + at));
    for (int position : RowTable.sort(byId, neighbours)) {
      positions.add(position);
    }
    int[] bits = new int[length];
    for (int at = 0; at < length; at++) {
      long key = RowTable.sortKey(neighbours.get(at));
      bits[expectedIndex(key, length)] |= filterBits(key);
    }
    Arrays.stream(bits).forEach(filter::add);
  }

  private static int expectedIndex(long key, int length) {
    return Seeds.below(key ^ Long.MIN_VALUE, length);
  }

  private static int filterBits(long key) {
    return (1 << (key & 7)) | (1 << ((key >> 3) & 7));
  }

  /** Does what {@link Segment#markPossibleLinks} does for the rows that have a list. */
  void markPossibleLinks(
      int[] rows, int count, long[] ranges, long[] neighbours, boolean[] possible) {
    int[] indexes = new int[count];
    for (int i = 0; i < count; i++) {
      long range = ranges[rows[i]];
      indexes[i] =
          listStarts.get(RowTable.start(range))
              + expectedIndex(RowTable.sortKey(neighbours[rows[i]]), RowTable.length(range));
    }
    long[] filters = new long[count];
    file.column(FILTER).load(indexes, count, filters);
    for (int i = 0; i < count; i++) {
      possible[rows[i]] |= (~filters[i] & filterBits(RowTable.sortKey(neighbours[rows[i]]))) == 0;
    }
  }

  /** See {@link Segment#anyTo}. */
  boolean anyTo(int from, int to, long neighbour, OptionalLong id, IntPredicate test) {
    PackedColumn positions = file.column(POSITIONS);
    int list = listStarts.get(from);
    int length = to - from;
    long key = RowTable.sortKey(neighbour);
    int expected = expectedIndex(key, length);
    if ((~file.column(FILTER).getInt(list + expected) & filterBits(key)) != 0) {
      return false;
    }
    long minId = id.orElse(Long.MIN_VALUE);
    IntPredicate isNotBefore =
        i -> {
          int offset = from + positions.getInt(list + i);
          long other = RowTable.sortKey(segment.get(EdgeField.NEIGHBOUR, offset));
          return other != key ? other > key : segment.get(EdgeField.ID, offset) >= minId;
        };
    // Hashes are spread evenly, so a guess from the hash, corrected by the hash that is found
    // there, lands close to the edge whatever the row's length.
    long found = segment.get(EdgeField.NEIGHBOUR, from + positions.getInt(list + expected));
    int guess = 2 * expected - expectedIndex(RowTable.sortKey(found), length);
    for (int i = BinarySearch.firstNear(guess, length, isNotBefore); i < length; i++) {
      int offset = from + positions.getInt(list + i);
      if (segment.get(EdgeField.NEIGHBOUR, offset) != neighbour
          || (id.isPresent() && segment.get(EdgeField.ID, offset) != minId)) {
        return false;
      } else if (test.test(offset)) {
        return true;
      }
    }
    return false;
  }
}
