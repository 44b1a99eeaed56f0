package io.batchmill.planner;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.MappedTable;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.feed.Feed;
import it.unimi.dsi.fastutil.ints.AbstractIntList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A pane in memory-mapped files, which {@link PaneSorter} fills. The rows lie in sorted runs, and
 * an index gives their order across the runs and the members of each group. It has no carried rows.
 */
final class MappedPane implements Pane, AutoCloseable {
  /** The index column that holds, for each row number, the row's {@link #address}. */
  private static final int ADDRESS = 0;

  /** The index column that holds the row numbers of one index file, by split and group. */
  private static final int MEMBER = 1;

  private final long tick;
  private final Path folder;
  private final int rowsPerIndexFile;
  private final List<MappedTable> runs = new ArrayList<>();
  private final List<MappedTable> index = new ArrayList<>();

  /** By split, then by group. */
  private final SortedMap<Integer, SortedMap<Integer, Members>> members = new TreeMap<>();

  private DictionarySlice dictionary = DictionarySlice.NONE;

  MappedPane(long tick, Path folder, int rowsPerIndexFile) {
    this.tick = tick;
    this.folder = folder;
    this.rowsPerIndexFile = rowsPerIndexFile;
  }

  static long address(int run, int row) {
    return (long) run << Integer.SIZE | row;
  }

  /** Runs are numbered from 0 in the order of their adding. */
  MappedTable addRun(RowBlock rows) {
    MappedTable run = new MappedTable(rows.table(), folder);
    runs.add(run);
    dictionary = DictionarySlice.union(List.of(rows.dictionary(), dictionary));
    return run;
  }

  /** Numbers the next rows. Every call but the last must fill an index file. */
  void addToIndex(long[] addresses) {
    int first = index.size() * rowsPerIndexFile;
    Column splits = column(addresses, RowBlock.SPLIT);
    Column groups = column(addresses, RowBlock.GROUP);
    IntArrayList grouped = new IntArrayList(addresses.length);
    Table.group(IndexSort.identity(addresses.length), splits::getInt)
        .forEach(
            (split, ofSplit) ->
                Table.group(ofSplit, groups::getInt)
                    .forEach(
                        (group, ofGroup) -> {
                          members
                              .computeIfAbsent(split, unused -> new TreeMap<>())
                              .computeIfAbsent(group, unused -> new Members())
                              .addRange(first + grouped.size(), ofGroup.length);
                          grouped.addElements(grouped.size(), ofGroup);
                        }));
    Column numbers = Column.of(grouped.size(), slot -> (long) first + grouped.getInt(slot));
    index.add(new MappedTable(Table.of(Column.of(addresses), numbers), folder));
  }

  @Override
  public long tick() {
    return tick;
  }

  @Override
  public int age(int row) {
    return 0;
  }

  @Override
  public boolean carriedOnly() {
    return false;
  }

  /** Each step is a loop of its own, so that its cache misses overlap. */
  @Override
  public RowBlock select(int[] rows) {
    long[] addresses = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      addresses[i] = readIndex(rows[i], ADDRESS);
    }
    List<Column> columns =
        IntStream.range(0, runs.get(0).columnCount())
            .mapToObj(column -> column(addresses, column))
            .toList();
    return new RowBlock(tick, new Table(columns, List.of()), dictionary);
  }

  private Column column(long[] addresses, int column) {
    long[] values = new long[addresses.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = runs.get((int) (addresses[i] >> Integer.SIZE)).get((int) addresses[i], column);
    }
    return Column.of(values);
  }

  private long readIndex(int slot, int column) {
    return index.get(slot / rowsPerIndexFile).get(slot % rowsPerIndexFile, column);
  }

  @Override
  public SortedMap<Integer, Split> splits(Feed feed) {
    int batchSize = feed.settings().batchSize();
    SortedMap<Integer, Split> splits = new TreeMap<>();
    members.forEach(
        (split, groups) ->
            splits.put(
                split,
                (batcher, emitsLeftover, seed) ->
                    batcher.lazyBatches(groups, batchSize, emitsLeftover, seed)));
    return splits;
  }

  @Override
  public void close() {
    runs.forEach(MappedTable::close);
    index.forEach(MappedTable::close);
    // A later read then throws, where it would crash the JVM.
    runs.clear();
    index.clear();
  }

  /** The row numbers of one group, ascending. They are a range of slots in each index file. */
  private final class Members extends AbstractIntList {
    private final IntArrayList firstMembers = new IntArrayList();
    private final IntArrayList firstSlots = new IntArrayList();
    private int size;

    void addRange(int firstSlot, int length) {
      firstMembers.add(size);
      firstSlots.add(firstSlot);
      size += length;
    }

    @Override
    public int getInt(int member) {
      int found = Arrays.binarySearch(firstMembers.elements(), 0, firstMembers.size(), member);
      int range = found >= 0 ? found : -found - 2;
      return (int)
          readIndex(firstSlots.getInt(range) + (member - firstMembers.getInt(range)), MEMBER);
    }

    @Override
    public int size() {
      return size;
    }
  }
}
