package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges segments into one run without their deleted edges. It first lists the ranges to copy, and
 * then copies column by column. A run is cut into segments of bounded size.
 */
final class SegmentMerger {
  private final List<LiveSegment> sources;
  private final SegmentFiles files;
  private final List<Segment> merged = new ArrayList<>();

  /** Three numbers for each range to copy: its source, its first offset and its end. */
  private final IntArrayList copies = new IntArrayList();

  private final LongArrayList nodes = new LongArrayList();
  private final IntArrayList ends = new IntArrayList();
  private long node;
  private int size;

  private SegmentMerger(List<LiveSegment> sources, SegmentFiles files) {
    this.sources = sources;
    this.files = files;
  }

  static List<Segment> merge(EdgeSetVersion edges, SegmentFiles files) {
    edges.segments().forEach(source -> source.segment().verify());
    SegmentMerger merger = new SegmentMerger(edges.segments(), files);
    merger.mergeRows(new NodeEdges(edges));
    merger.writeSegment();
    return merger.merged;
  }

  private void mergeRows(NodeEdges edges) {
    RowCursor[] cursors =
        sources.stream().map(source -> new RowCursor(source.segment())).toArray(RowCursor[]::new);
    NodeEdges.RangeConsumer copy = this::copy;
    for (RowCursor next = first(cursors); next != null; next = first(cursors)) {
      node = next.node;
      for (int i = 0; i < cursors.length; i++) {
        edges.set(i, cursors[i].range != 0 && cursors[i].node == node ? cursors[i].advance() : 0);
      }
      edges.drain(copy);
      endRow();
    }
  }

  private static @Nullable RowCursor first(RowCursor[] cursors) {
    RowCursor first = null;
    for (RowCursor cursor : cursors) {
      if (cursor.range != 0 && (first == null || cursor.key < first.key)) {
        first = cursor;
      }
    }
    return first;
  }

  private void copy(int source, int from, int to) {
    for (int start = from; start < to; ) {
      int end = Math.min(to, start + files.maxEdges - size);
      int last = copies.size() - 3;
      if (last >= 0 && copies.getInt(last) == source && copies.getInt(last + 2) == start) {
        copies.set(last + 2, end);
      } else {
        copies.add(source);
        copies.add(start);
        copies.add(end);
      }
      size += end - start;
      start = end;
      if (size == files.maxEdges) {
        endRow();
        writeSegment();
      }
    }
  }

  private void endRow() {
    if (size > (ends.isEmpty() ? 0 : ends.getInt(ends.size() - 1))) {
      nodes.add(node);
      ends.add(size);
    }
  }

  private void writeSegment() {
    if (size > 0) {
      merged.add(files.write(nodes, ends, this::copyColumn));
    }
    copies.clear();
    nodes.clear();
    ends.clear();
    size = 0;
  }

  private PackedColumn copyColumn(int index) {
    PackedColumn[] columns = new PackedColumn[sources.size()];
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < columns.length; i++) {
      columns[i] = sources.get(i).segment().column(index);
      min = Math.min(min, columns[i].min());
      max = Math.max(max, columns[i].max());
    }
    if (min == max) {
      return PackedColumn.constant(min);
    }
    PackedColumn.Builder out = new PackedColumn.Builder(size, min, max);
    int[] ranges = copies.elements();
    for (int i = 0; i < copies.size(); i += 3) {
      out.addAll(columns[ranges[i]], ranges[i + 1], ranges[i + 2]);
    }
    return out.build();
  }

  /** Goes through the rows of a segment in order. Its range is 0 after the last. */
  private static final class RowCursor {
    private final Segment segment;
    private int slot;
    long node;
    long key;
    long range;

    RowCursor(Segment segment) {
      this.segment = segment;
      advance();
    }

    /** Moves to the next row, and returns the range of the present one. */
    long advance() {
      long present = range;
      int start = RowTable.end(present);
      range = 0;
      if (start < segment.size) {
        int end = segment.rowTable.startAt(++slot);
        while (end == start) {
          end = segment.rowTable.startAt(++slot);
        }
        node = segment.rowTable.nodeAt(slot - 1);
        key = RowTable.sortKey(node);
        range = RowTable.range(start, end);
      }
      return present;
    }
  }
}
