package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Gives a sampler read access to the edges of a list of nodes, one node per row. An edge is
 * addressed by its <i>rank</i>: its index among its node's edges, in order of arrival. Rows are
 * read grouped by shard and edge set, because a tight loop over one array lets cache misses
 * overlap.
 */
public final class Neighbourhoods {
  private static final int LOADS_PER_PASS = 1 << 10;

  private final Column nodes;
  private final List<EdgeSet> edgeSets = new ArrayList<>();

  /** For each row, an index into {@link #edgeSets}. */
  private final int[] edgeSetOfRow;

  private final int[] rowsByEdgeSet;
  private final long[] ranges;

  /** Looks up each row's node in the edge set that the row names. */
  public Neighbourhoods(
      Column nodes, Column edgeSetNumbers, int shardCount, IntFunction<GraphShard> shards) {
    this.nodes = nodes;
    long[] ids = nodes.toLongs();
    long[] keys = new long[ids.length];
    for (int row = 0; row < keys.length; row++) {
      keys[row] = edgeSetNumbers.get(row) * shardCount + GraphShard.shardOf(ids[row], shardCount);
    }
    rowsByEdgeSet = IndexSort.ascending(keys);
    edgeSetOfRow = new int[ids.length];
    ranges = new long[ids.length];
    for (int from = 0, to = 0; from < keys.length; from = to) {
      long key = keys[rowsByEdgeSet[from]];
      for (; to < keys.length && keys[rowsByEdgeSet[to]] == key; to++) {
        edgeSetOfRow[rowsByEdgeSet[to]] = edgeSets.size();
      }
      EdgeSet edgeSet = shards.apply((int) (key % shardCount)).edgeSet((int) (key / shardCount));
      edgeSets.add(edgeSet);
      edgeSet.edges.rowPointers.findAll(ids, rowsByEdgeSet, from, to, ranges);
    }
  }

  public int degree(int row) {
    return RowPointerTable.length(ranges[row]);
  }

  private EdgeSet edgeSetOf(int row) {
    return edgeSets.get(edgeSetOfRow[row]);
  }

  /**
   * Selects, for each {@code i}, the edges of {@code rows[i]} whose ranks are {@code
   * ranks[starts[i]..starts[i + 1])}.
   */
  public SelectedEdges select(int[] rows, int[] starts, int[] ranks) {
    long[] keys = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      keys[i] = edgeSetOfRow[rows[i]];
    }
    return new SelectedEdges(rows, IndexSort.ascending(keys), starts, ranks);
  }

  /** Calls {@link #select} for all rows, in order. */
  public SelectedEdges selectInAllRows(int[] starts, int[] ranks) {
    return new SelectedEdges(IndexSort.identity(ranges.length), rowsByEdgeSet, starts, ranks);
  }

  /** Tells, for each {@code i}, whether {@code rows[i]} has the neighbour {@code neighbours[i]}. */
  public boolean[] hasNeighbours(int[] rows, int[] neighbours) {
    boolean[] found = new boolean[rows.length];
    for (int i = 0; i < rows.length; i++) {
      found[i] =
          edgeSetOf(rows[i])
              .neighbourIndex
              .hasNeighbour(nodes.get(rows[i]), ranges[rows[i]], neighbours[i]);
    }
    return found;
  }

  /** Returns the ordinals below {@code nodeCount} that are not a row's neighbours, ascending. */
  public IntList nonNeighbours(int row, int nodeCount) {
    return edgeSetOf(row).neighbourIndex.nonNeighbours(nodes.get(row), ranges[row], nodeCount);
  }

  /** Some edges of some rows, whose fields can be read in row order. */
  public final class SelectedEdges {
    private final int[] rows;
    private final int[] byEdgeSet;
    private final int[] starts;
    private final int[] ranks;

    private SelectedEdges(int[] rows, int[] byEdgeSet, int[] starts, int[] ranks) {
      this.rows = rows;
      this.byEdgeSet = byEdgeSet;
      this.starts = starts;
      this.ranks = ranks;
    }

    public int size() {
      return starts[rows.length];
    }

    /**
     * Returns true if every edge is known to have this value in the field. It reads no edge, so
     * false means unknown.
     */
    public boolean allHave(EdgeField field, long value) {
      return edgeSets.stream().allMatch(edgeSet -> edgeSet.column(field).holdsOnly(value));
    }

    public long[] read(EdgeField field) {
      long[] values = new long[size()];
      int[] offsets = new int[Math.min(LOADS_PER_PASS, values.length)];
      int[] targets = new int[offsets.length];
      long[] found = new long[offsets.length];
      for (int next = 0; next < byEdgeSet.length; ) {
        int edgeSet = edgeSetOfRow[rows[byEdgeSet[next]]];
        PackedArray column = edgeSets.get(edgeSet).column(field);
        int count = 0;
        for (; next < byEdgeSet.length && edgeSetOfRow[rows[byEdgeSet[next]]] == edgeSet; next++) {
          int i = byEdgeSet[next];
          int first = RowPointerTable.start(ranges[rows[i]]);
          for (int at = starts[i], end = starts[i + 1]; at < end; at++) {
            offsets[count] = first + ranks[at];
            targets[count++] = at;
            if (count == LOADS_PER_PASS) {
              column.gather(offsets, count, found, targets, values);
              count = 0;
            }
          }
        }
        column.gather(offsets, count, found, targets, values);
      }
      return values;
    }

    /** Returns when each edge was soft-deleted, or {@code Long.MAX_VALUE} if it is live. */
    public long[] deletedAt() {
      long[] times = new long[size()];
      for (int i = 0; i < rows.length; i++) {
        for (int at = starts[i]; at < starts[i + 1]; at++) {
          times[at] =
              edgeSetOf(rows[i]).deletedAt(RowPointerTable.start(ranges[rows[i]]) + ranks[at]);
        }
      }
      return times;
    }
  }
}
