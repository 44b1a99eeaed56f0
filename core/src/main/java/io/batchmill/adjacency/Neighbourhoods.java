package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Gives a sampler read access to the edges of a list of nodes, one node per row. Rows are read
 * grouped by shard and edge set, because a tight loop over one column lets cache misses overlap.
 */
public final class Neighbourhoods {

  /** The edge set of each group of rows. */
  private final List<EdgeSetVersion> edgeSets = new ArrayList<>();

  private final int[] groupOfRow;
  private final int[] rowsByGroup;

  /** For each row, its index in {@link #rowsByGroup}. */
  private final int[] placeOfRow;

  /** By the index of a segment in its edge set, then by a row's place: the row's range in it. */
  private final List<long[]> ranges = new ArrayList<>();

  private final int[] degrees;

  Neighbourhoods(
      Column nodes, Column edgeSetNumbers, int shardCount, IntFunction<ShardVersion> shards) {
    long[] keys = new long[nodes.size()];
    for (int row = 0; row < keys.length; row++) {
      keys[row] =
          edgeSetNumbers.get(row) * shardCount + GraphStore.shardOf(nodes.get(row), shardCount);
    }
    rowsByGroup = IndexSort.ascending(keys);
    groupOfRow = new int[keys.length];
    placeOfRow = new int[keys.length];
    degrees = new int[keys.length];
    long[] ids = new long[keys.length];
    for (int from = 0, to = 0; from < keys.length; from = to) {
      long key = keys[rowsByGroup[from]];
      for (; to < keys.length && keys[rowsByGroup[to]] == key; to++) {
        int row = rowsByGroup[to];
        groupOfRow[row] = edgeSets.size();
        placeOfRow[row] = to;
        ids[to] = nodes.get(row);
      }
      EdgeSetVersion edgeSet =
          shards
              .apply(Math.floorMod(key, shardCount))
              .edgeSet((int) Math.floorDiv(key, shardCount));
      edgeSets.add(edgeSet);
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
      for (int place = from; place < to; place++) {
        degrees[rowsByGroup[place]] +=
            live.deleted().liveBetween(RowTable.start(found[place]), RowTable.end(found[place]));
      }
    }
  }

  public int degree(int row) {
    return degrees[row];
  }

  public NodeEdges edgesOf(int row) {
    EdgeSetVersion edgeSet = edgeSets.get(groupOfRow[row]);
    NodeEdges edges = new NodeEdges(edgeSet);
    for (int i = 0; i < edgeSet.segments().size(); i++) {
      edges.set(i, ranges.get(i)[placeOfRow[row]]);
    }
    return edges;
  }

  /**
   * Selects, for each {@code i}, the edges of {@code rows[i]} whose ranks are {@code
   * ranks[starts[i]..starts[i + 1])}. The edges must be in order of arrival.
   */
  public SelectedEdges select(int[] rows, int[] starts, int[] ranks) {
    long[] groups = new long[rows.length];
    Arrays.setAll(groups, i -> groupOfRow[rows[i]]);
    int[] byGroup = IndexSort.ascending(groups);
    return new SelectedEdges(edgeSets, starts, out -> listRanks(rows, byGroup, starts, ranks, out));
  }

  /** Calls {@link #select} for all rows, in order. */
  public SelectedEdges selectInAllRows(int[] starts, int[] ranks) {
    int[] rows = IndexSort.identity(degrees.length);
    return new SelectedEdges(
        edgeSets, starts, out -> listRanks(rows, rowsByGroup, starts, ranks, out));
  }

  private void listRanks(int[] rows, int[] byGroup, int[] starts, int[] ranks, ColumnGather out) {
    for (int from = 0, to = 0; from < rows.length; from = to) {
      int group = groupOfRow[rows[byGroup[from]]];
      while (to < rows.length && groupOfRow[rows[byGroup[to]]] == group) {
        to++;
      }
      List<LiveSegment> segments = edgeSets.get(group).segments();
      if (edgeSets.get(group).isPlainCsr()) {
        out.from(segments.get(0).segment());
        long[] found = ranges.get(0);
        for (int next = from; next < to; next++) {
          int i = byGroup[next];
          int first = RowTable.start(found[placeOfRow[rows[i]]]);
          out.addAll(first, ranks, starts[i], starts[i + 1]);
        }
        continue;
      }
      // Each segment takes the ranks that fall into its part of a row.
      int[] before = new int[to - from];
      for (int index = 0; index < segments.size(); index++) {
        out.from(segments.get(index).segment());
        DeletionVector deleted = segments.get(index).deleted();
        for (int next = from; next < to; next++) {
          int i = byGroup[next];
          long range = ranges.get(index)[placeOfRow[rows[i]]];
          before[next - from] +=
              out.addWithin(range, deleted, before[next - from], ranks, starts[i], starts[i + 1]);
        }
      }
    }
  }

  /** Selects each row's edges by address: {@code addresses[starts[row]..starts[row + 1])}. */
  public SelectedEdges selectAddresses(int[] starts, long[] addresses) {
    return new SelectedEdges(edgeSets, starts, out -> listAddresses(starts, addresses, out));
  }

  private void listAddresses(int[] starts, long[] addresses, ColumnGather out) {
    for (int from = 0, to = 0; from < degrees.length; from = to) {
      int group = groupOfRow[rowsByGroup[from]];
      while (to < degrees.length && groupOfRow[rowsByGroup[to]] == group) {
        to++;
      }
      List<LiveSegment> segments = edgeSets.get(group).segments();
      for (int index = 0; index < segments.size(); index++) {
        out.from(segments.get(index).segment());
        for (int place = from; place < to; place++) {
          int row = rowsByGroup[place];
          for (int at = starts[row]; at < starts[row + 1]; at++) {
            if (NodeEdges.segmentOf(addresses[at]) == index) {
              out.add(NodeEdges.offsetOf(addresses[at]), at);
            }
          }
        }
      }
    }
  }
}
