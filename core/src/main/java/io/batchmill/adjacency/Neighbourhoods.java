package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.IntFunction;

/**
 * Gives a sampler read access to the edges of a list of nodes, one node per row. Rows are read
 * grouped by shard and edge set, because a tight loop over one column lets cache misses overlap.
 */
public final class Neighbourhoods {

  /** The edge set of each group of rows. */
  private final List<EdgeSetVersion> edgeSets = new ArrayList<>();

  /** The rows, group by group. A row's index in this array is its <i>place</i>. */
  private final int[] rowsByGroup;

  /** The place at which each group starts, and the number of rows. */
  private final IntArrayList groupStarts = IntArrayList.of(0);

  private final int[] placeOfRow;

  /** By the index of a segment in its edge set, then by a row's place: the row's range in it. */
  private final List<long[]> ranges = new ArrayList<>();

  private final int[] degrees;

  Neighbourhoods(
      Column nodes, Column edgeSetNumbers, int shardCount, IntFunction<ShardVersion> shards) {
    long[] ids = nodes.toLongs();
    long[] keys = new long[ids.length];
    for (int row = 0; row < keys.length; row++) {
      keys[row] = GraphStore.shardOf(ids[row], shardCount);
    }
    for (int row = 0; row < keys.length; row++) {
      keys[row] += edgeSetNumbers.get(row) * shardCount;
    }
    rowsByGroup = IndexSort.ascending(keys);
    placeOfRow = new int[keys.length];
    degrees = new int[keys.length];
    for (int from = 0, to = 0; from < keys.length; from = to) {
      long key = keys[rowsByGroup[from]];
      for (; to < keys.length && keys[rowsByGroup[to]] == key; to++) {
        placeOfRow[rowsByGroup[to]] = to;
        ids[to] = nodes.get(rowsByGroup[to]);
      }
      EdgeSetVersion edgeSet =
          shards
              .apply(Math.floorMod(key, shardCount))
              .edgeSet((int) Math.floorDiv(key, shardCount));
      edgeSets.add(edgeSet);
      groupStarts.add(to);
      findRows(edgeSet, ids, from, to);
    }
  }

  private void findRows(EdgeSetVersion edgeSet, long[] ids, int from, int to) {
    edgeSet.countLookups(to - from);
    for (int i = 0; i < edgeSet.segments().size(); i++) {
      if (i == ranges.size()) {
        ranges.add(new long[ids.length]);
      }
      long[] found = ranges.get(i);
      LiveSegment live = edgeSet.segments().get(i);
      live.segment().rowTable.findAll(ids, from, to, found);
      addDegrees(live, found, from, to);
    }
  }

  private void addDegrees(LiveSegment live, long[] found, int from, int to) {
    for (int place = from; place < to; place++) {
      degrees[rowsByGroup[place]] +=
          live.deleted().liveBetween(RowTable.start(found[place]), RowTable.end(found[place]));
    }
  }

  public int degree(int row) {
    return degrees[row];
  }

  /**
   * Returns true if every edge is known to have this value in the field. It reads no edge, so false
   * means unknown.
   */
  public boolean allHave(EdgeField field, long value) {
    LongSummaryStatistics bounds = bounds(field);
    return bounds.getMin() >= value && bounds.getMax() <= value;
  }

  /** Returns bounds of a field's values, from the segments that may be read. */
  LongSummaryStatistics bounds(EdgeField field) {
    LongSummaryStatistics bounds = new LongSummaryStatistics();
    forEachSegment(
        (live, index, from, to) -> {
          PackedColumn column = live.segment().column(field.index);
          bounds.accept(column.min());
          bounds.accept(column.max());
        });
    return bounds;
  }

  /** Forgets each row's edges from its limit on. The edges must be in order of time. */
  public void keepBefore(Column limits) {
    long[] byPlace = new long[degrees.length];
    for (int place = 0; place < byPlace.length; place++) {
      byPlace[place] = limits.get(rowsByGroup[place]);
    }
    Arrays.fill(degrees, 0);
    forEachSegment(
        (live, index, from, to) -> {
          PackedColumn times = live.segment().column(EdgeField.TIME.index);
          TimeSearch.keepBefore(times, ranges.get(index), byPlace, from, to);
          addDegrees(live, ranges.get(index), from, to);
        });
  }

  public NodeEdges edgesOf(int row) {
    int found = Arrays.binarySearch(groupStarts.elements(), 0, edgeSets.size(), placeOfRow[row]);
    EdgeSetVersion edgeSet = edgeSets.get(found < 0 ? -found - 2 : found);
    NodeEdges edges = new NodeEdges(edgeSet);
    for (int i = 0; i < edgeSet.segments().size(); i++) {
      edges.set(i, ranges.get(i)[placeOfRow[row]]);
    }
    return edges;
  }

  /**
   * Sets {@code possible[row]} unless the row surely has no edge to {@code neighbours[row]}. That
   * is much cheaper than asking {@link #edgesOf} each row.
   */
  public void markPossibleLinks(long[] neighbours, boolean[] possible) {
    long[] byPlace = new long[neighbours.length];
    for (int place = 0; place < byPlace.length; place++) {
      byPlace[place] = neighbours[rowsByGroup[place]];
    }
    boolean[] found = new boolean[byPlace.length];
    forEachSegment(
        (live, index, from, to) ->
            live.segment().markPossibleLinks(ranges.get(index), byPlace, from, to, found));
    for (int place = 0; place < found.length; place++) {
      possible[rowsByGroup[place]] |= found[place];
    }
  }

  /** Takes a segment, its index in its edge set, and the places of its group. */
  private interface SegmentConsumer {
    void accept(LiveSegment live, int index, int from, int to);
  }

  private void forEachSegment(SegmentConsumer action) {
    for (int group = 0; group < edgeSets.size(); group++) {
      List<LiveSegment> segments = edgeSets.get(group).segments();
      for (int i = 0; i < segments.size(); i++) {
        action.accept(segments.get(i), i, groupStarts.getInt(group), groupStarts.getInt(group + 1));
      }
    }
  }

  /**
   * Selects, for each {@code i}, the edges of {@code rows[i]} whose ranks are {@code
   * ranks[starts[i]..starts[i + 1])}. The rows must differ, and the edges be in order of arrival.
   */
  public SelectedEdges select(int[] rows, int[] starts, int[] ranks) {
    int[] indexAtPlace = new int[placeOfRow.length];
    for (int i = 0; i < rows.length; i++) {
      indexAtPlace[placeOfRow[rows[i]]] = i + 1;
    }
    int[] byPlace = new int[rows.length];
    int[] places = new int[rows.length];
    for (int place = 0, next = 0; next < rows.length; place++) {
      byPlace[next] = indexAtPlace[place] - 1;
      places[next] = place;
      next += Math.min(1, indexAtPlace[place]);
    }
    return new SelectedEdges(this, starts, out -> listRanks(places, byPlace, starts, ranks, out));
  }

  /** Calls {@link #select} for all rows, in order. */
  public SelectedEdges selectInAllRows(int[] starts, int[] ranks) {
    int[] places = IndexSort.identity(degrees.length);
    return new SelectedEdges(
        this, starts, out -> listRanks(places, rowsByGroup, starts, ranks, out));
  }

  /** Lists the ranks of the rows at ascending places, each with its index into {@code starts}. */
  private void listRanks(int[] places, int[] indexes, int[] starts, int[] ranks, ColumnGather out) {
    for (int group = 0, from = 0, to; from < places.length; group++, from = to) {
      int end = groupStarts.getInt(group + 1);
      to = BinarySearch.first(from, places.length, next -> places[next] >= end);
      List<LiveSegment> segments = edgeSets.get(group).segments();
      if (edgeSets.get(group).isPlainCsr()) {
        Segment segment = segments.get(0).segment();
        RowGather rows = out.rows();
        long[] found = ranges.get(0);
        for (int next = from; next < to; next++) {
          int i = indexes[next];
          if (rows.add(RowTable.start(found[places[next]]), starts[i], starts[i + 1])) {
            rows.load(segment, ranks);
          }
        }
        rows.load(segment, ranks);
        continue;
      }
      // Each segment takes the ranks that fall into its part of a row.
      int[] before = new int[to - from];
      for (int index = 0; index < segments.size(); index++) {
        out.from(segments.get(index).segment());
        DeletionVector deleted = segments.get(index).deleted();
        long[] found = ranges.get(index);
        for (int next = from; next < to; next++) {
          int i = indexes[next];
          before[next - from] +=
              out.addWithin(
                  found[places[next]],
                  deleted,
                  before[next - from],
                  ranks,
                  starts[i],
                  starts[i + 1]);
        }
      }
    }
  }

  /**
   * Starts a selection in which each row's tail has up to a wanted number of edges. A row that
   * wants none has no tail.
   */
  public EdgeSelection newSelection(int[] wanted) {
    int[] tails = new int[degrees.length];
    Arrays.fill(tails, EdgeSelection.NO_TAIL);
    for (int group = 0; group < edgeSets.size(); group++) {
      if (edgeSets.get(group).isPlainCsr()) {
        findTails(
            edgeSets.get(group).segments().get(0).segment(),
            groupStarts.getInt(group),
            groupStarts.getInt(group + 1),
            wanted,
            tails);
      }
    }
    return new EdgeSelection(this, tails, wanted);
  }

  private void findTails(Segment segment, int from, int to, int[] wanted, int[] tails) {
    long[] found = ranges.get(0);
    int[] rows = new int[to - from];
    int[] ends = new int[2 * rows.length];
    int count = 0;
    for (int place = from; place < to; place++) {
      int row = rowsByGroup[place];
      int length = Math.min(wanted[row], RowTable.length(found[place]));
      rows[count] = row;
      ends[2 * count] = RowTable.end(found[place]) - length;
      ends[2 * count + 1] = RowTable.end(found[place]) - 1;
      count += Math.min(1, length);
    }
    if (count == 0 || segment.areAllLiveAndInOrder()) {
      for (int i = 0; i < count; i++) {
        tails[rows[i]] = ends[2 * i];
      }
      return;
    }
    // Loading both ends of all tails first lets their cache misses overlap.
    long[] sequences = new long[2 * count];
    segment.column(EdgeRows.SEQUENCE).load(ends, 2 * count, sequences);
    for (int i = 0; i < count; i++) {
      if (sequences[2 * i] <= sequences[2 * i + 1]
          && segment.areLiveAndInOrder(ends[2 * i], ends[2 * i + 1] + 1)) {
        tails[rows[i]] = ends[2 * i];
      }
    }
  }

  /** Lists the selected edges that a segment has of the rows {@code group[from..to)}. */
  interface Lister {
    void list(Segment segment, int index, int[] group, int from, int to, ColumnGather out);
  }

  SelectedEdges select(int[] starts, Lister lister) {
    return new SelectedEdges(
        this,
        starts,
        out ->
            forEachSegment(
                (live, index, from, to) ->
                    lister.list(live.segment(), index, rowsByGroup, from, to, out)));
  }
}
