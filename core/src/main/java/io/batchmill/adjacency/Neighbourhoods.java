package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The edges of a list of nodes, each node's numbered from 0 in order of arrival. They are read lane
 * by lane, which makes for short loops over one array.
 */
public final class Neighbourhoods {
  private static final int SWEEP = 1 << 10;

  private final Column nodes;
  private final List<EdgeSet> edgeSets = new ArrayList<>();

  /** For each row, an index into the lanes. */
  private final int[] laneOf;

  private final int[] rowsByLane;
  private final long[] runs;

  /** Takes each row's node and lane number, and the shards by their numbers. */
  public Neighbourhoods(
      Column nodes, Column laneNumbers, int shardCount, IntFunction<GraphShard> shards) {
    this.nodes = nodes;
    long[] ids = nodes.toLongs();
    long[] keys = new long[ids.length];
    for (int row = 0; row < keys.length; row++) {
      keys[row] = laneNumbers.get(row) * shardCount + GraphShard.of(ids[row], shardCount);
    }
    rowsByLane = IndexSort.ascending(keys);
    laneOf = new int[ids.length];
    runs = new long[ids.length];
    for (int from = 0, to = 0; from < keys.length; from = to) {
      long key = keys[rowsByLane[from]];
      for (; to < keys.length && keys[rowsByLane[to]] == key; to++) {
        laneOf[rowsByLane[to]] = edgeSets.size();
      }
      EdgeSet edgeSet = shards.apply((int) (key % shardCount)).edgeSet((int) (key / shardCount));
      edgeSets.add(edgeSet);
      edgeSet.edges.runs.findAll(ids, rowsByLane, from, to, runs);
    }
  }

  public int degree(int row) {
    return RowPointerTable.length(runs[row]);
  }

  private EdgeSet lane(int row) {
    return edgeSets.get(laneOf[row]);
  }

  /**
   * Chooses, for each {@code i}, the edges of {@code rows[i]} whose ranks lie from {@code
   * starts[i]} to the next start.
   */
  public SelectedEdges pick(int[] rows, int[] starts, int[] ranks) {
    long[] keys = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      keys[i] = laneOf[rows[i]];
    }
    return new SelectedEdges(rows, IndexSort.ascending(keys), starts, ranks);
  }

  /** {@link #pick} for all rows in order. */
  public SelectedEdges pickInAll(int[] starts, int[] ranks) {
    return new SelectedEdges(IndexSort.identity(runs.length), rowsByLane, starts, ranks);
  }

  /** For each {@code i}, whether {@code rows[i]} has the node numbered {@code neighbours[i]}. */
  public boolean[] contain(int[] rows, int[] neighbours) {
    boolean[] found = new boolean[rows.length];
    for (int i = 0; i < rows.length; i++) {
      found[i] = lane(rows[i]).links.links(nodes.get(rows[i]), runs[rows[i]], neighbours[i]);
    }
    return found;
  }

  /** The node numbers below {@code population} that a row does not have, ascending. */
  public IntList lack(int row, int population) {
    return lane(row).links.unlinked(nodes.get(row), runs[row], population);
  }

  /** Chosen edges, row after row. */
  public final class SelectedEdges {
    private final int[] rows;
    private final int[] byLane;
    private final int[] starts;
    private final int[] ranks;

    private SelectedEdges(int[] rows, int[] byLane, int[] starts, int[] ranks) {
      this.rows = rows;
      this.byLane = byLane;
      this.starts = starts;
      this.ranks = ranks;
    }

    public int size() {
      return starts[rows.length];
    }

    /** True if the lanes that they come from have never held another value in the field. */
    public boolean allHave(EdgeField field, long value) {
      return edgeSets.stream().allMatch(edgeSet -> edgeSet.column(field).holdsOnly(value));
    }

    public long[] read(EdgeField field) {
      long[] values = new long[size()];
      int[] places = new int[Math.min(SWEEP, values.length)];
      int[] targets = new int[places.length];
      long[] found = new long[places.length];
      for (int next = 0; next < byLane.length; ) {
        int edgeSet = laneOf[rows[byLane[next]]];
        PackedArray column = edgeSets.get(edgeSet).column(field);
        int count = 0;
        for (; next < byLane.length && laneOf[rows[byLane[next]]] == edgeSet; next++) {
          int i = byLane[next];
          int first = RowPointerTable.start(runs[rows[i]]);
          for (int at = starts[i], end = starts[i + 1]; at < end; at++) {
            places[count] = first + ranks[at];
            targets[count++] = at;
            if (count == SWEEP) {
              column.gather(places, count, found, targets, values);
              count = 0;
            }
          }
        }
        column.gather(places, count, found, targets, values);
      }
      return values;
    }

    /** For each edge, the time of the delete that it lingers after, or {@code Long.MAX_VALUE}. */
    public long[] deletedAt() {
      long[] times = new long[size()];
      for (int i = 0; i < rows.length; i++) {
        for (int at = starts[i]; at < starts[i + 1]; at++) {
          times[at] = lane(rows[i]).deletedAt(RowPointerTable.start(runs[rows[i]]) + ranks[at]);
        }
      }
      return times;
    }
  }
}
