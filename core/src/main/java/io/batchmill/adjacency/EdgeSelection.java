package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.longs.LongArrayList;

/**
 * Collects edges of the rows of {@link Neighbourhoods}, row after row. A row's edges are either
 * listed by address, or are a <i>tail</i>: its last edges, which lie together in one segment and so
 * need no list.
 */
public final class EdgeSelection {
  static final int NO_TAIL = -1;

  private final Neighbourhoods neighbourhoods;
  private final int[] tails;
  private final int[] wanted;
  private final int[] starts;

  /** For each row, the first offset of its tail, or the complement of its first address's index. */
  private final int[] firsts;

  private final LongArrayList addresses = new LongArrayList();
  private int rows;

  /**
   * Starts with no rows.
   *
   * @param tails the offset at which each row's tail starts, or {@link #NO_TAIL}
   */
  EdgeSelection(Neighbourhoods neighbourhoods, int[] tails, int[] wanted) {
    this.neighbourhoods = neighbourhoods;
    this.tails = tails;
    this.wanted = wanted;
    this.starts = new int[tails.length + 1];
    this.firsts = new int[tails.length];
  }

  /** Returns an empty selection with the same tails. */
  public EdgeSelection another() {
    return new EdgeSelection(neighbourhoods, tails, wanted);
  }

  /** Whether a row's last edges lie together, were never deleted, and are in order of arrival. */
  public boolean hasTail(int row) {
    return tails[row] != NO_TAIL;
  }

  /** Gives the next row its tail. */
  public void addTail() {
    add(tails[rows], Math.min(wanted[rows], neighbourhoods.degree(rows)));
  }

  /** Gives the next row the edges at these addresses. */
  public void add(LongArrayList edges) {
    add(~addresses.size(), edges.size());
    addresses.addElements(addresses.size(), edges.elements(), 0, edges.size());
  }

  /** Gives the next row no edges. */
  public void skip() {
    add(~0, 0);
  }

  private void add(int first, int length) {
    firsts[rows] = first;
    starts[rows + 1] = Math.addExact(starts[rows], length);
    rows++;
  }

  public int size() {
    return starts[rows];
  }

  /** Returns the edges, once every row has got its own. */
  public SelectedEdges finish() {
    return neighbourhoods.select(starts, this::list);
  }

  private void list(Segment segment, int index, int[] group, int from, int to, ColumnGather out) {
    out.from(segment);
    for (int place = from; place < to; place++) {
      int row = group[place];
      int first = firsts[row];
      int length = starts[row + 1] - starts[row];
      if (first < 0) {
        listAddresses(index, ~first, starts[row], length, out);
      } else if (length > 0) {
        // Reading the ends of all tails first lets their cache misses overlap.
        out.add(first, starts[row]);
        if (length > 1) {
          out.add(first + length - 1, starts[row + 1] - 1);
        }
      }
    }
    out.load();
    RowGather middles = out.rows();
    for (int place = from; place < to; place++) {
      int row = group[place];
      if (firsts[row] >= 0
          && starts[row + 1] - starts[row] > 2
          && middles.add(firsts[row] - starts[row], starts[row] + 1, starts[row + 1] - 1)) {
        middles.load(segment, null);
      }
    }
    middles.load(segment, null);
  }

  private void listAddresses(int segment, int first, int target, int length, ColumnGather out) {
    for (int i = 0; i < length; i++) {
      long address = addresses.getLong(first + i);
      if (NodeEdges.segmentOf(address) == segment) {
        out.add(NodeEdges.offsetOf(address), target + i);
      }
    }
  }
}
