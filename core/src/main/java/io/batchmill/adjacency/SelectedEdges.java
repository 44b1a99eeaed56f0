package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;

/**
 * Some edges of the rows of {@link Neighbourhoods}. They are kept segment by segment, and their
 * fields are returned in row order.
 */
public final class SelectedEdges {
  private static final int LOADS_PER_PASS = 1 << 10;

  private final int[] starts;
  private final int[] offsets;

  /** For each offset, the index of its edge in row order. */
  private final int[] targets;

  private final List<Segment> segments = new ArrayList<>();
  private final IntArrayList segmentEnds = IntArrayList.of(0);
  private int count;

  SelectedEdges(int[] starts) {
    this.starts = starts;
    // The spare element lets addWithin write before it knows whether the edge counts.
    this.offsets = new int[size() + 1];
    this.targets = new int[size() + 1];
  }

  void add(int offset, int target) {
    offsets[count] = offset;
    targets[count++] = target;
  }

  /** Adds {@code ranks[from..to)} of a row that starts at an offset and has no deleted edges. */
  void addAll(int first, int[] ranks, int from, int to) {
    int next = count;
    for (int at = from; at < to; at++) {
      offsets[next] = first + ranks[at];
      targets[next++] = at;
    }
    count = next;
  }

  /**
   * Adds those of {@code ranks[from..to)} that fall into a range of offsets, and returns how many
   * edges the range has.
   *
   * @param before how many edges of the row precede the range
   */
  int addWithin(long range, DeletionVector deleted, int before, int[] ranks, int from, int to) {
    int start = RowTable.start(range);
    int size = deleted.liveBetween(start, RowTable.end(range));
    int next = count;
    for (int at = from; at < to && size > 0; at++) {
      int rank = ranks[at] - before;
      offsets[next] = start + rank;
      targets[next] = at;
      next += (~rank & (rank - size)) >>> 31;
    }
    for (int i = count; i < next && size < RowTable.length(range); i++) {
      offsets[i] = deleted.liveOffset(start, RowTable.end(range), offsets[i] - start);
    }
    count = next;
    return size;
  }

  /** Says which segment holds the edges that were added since the last call. */
  void endSegment(Segment segment) {
    if (count > segmentEnds.getInt(segments.size())) {
      segments.add(segment);
      segmentEnds.add(count);
    }
  }

  /** Returns where each row's edges start, and where the last row's end. */
  public int[] starts() {
    return starts;
  }

  public int size() {
    return starts[starts.length - 1];
  }

  /**
   * Returns true if every edge is known to have this value in the field. It reads no edge, so false
   * means unknown.
   */
  public boolean allHave(EdgeField field, long value) {
    return segments.stream().allMatch(segment -> segment.column(field.index).holdsOnly(value));
  }

  public long[] read(EdgeField field) {
    long[] values = new long[size()];
    long[] scratch = new long[Math.min(LOADS_PER_PASS, values.length)];
    for (int i = 0; i < segments.size(); i++) {
      PackedColumn column = segments.get(i).column(field.index);
      int end = segmentEnds.getInt(i + 1);
      for (int from = segmentEnds.getInt(i); from < end; from += LOADS_PER_PASS) {
        column.gather(
            offsets, from, Math.min(end, from + LOADS_PER_PASS), scratch, targets, values);
      }
    }
    return values;
  }
}
