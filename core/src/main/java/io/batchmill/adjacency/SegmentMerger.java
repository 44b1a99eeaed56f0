package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;

/**
 * Merges segments into one run without their deleted edges. It first lists the ranges to copy, and
 * then copies column by column. A run is cut into segments of bounded size.
 */
final class SegmentMerger {
  private final List<LiveSegment> sources;
  private final SegmentFiles files;
  private final int featureCount;
  private final int maxEdges;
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
    this.featureCount =
        sources.stream().mapToInt(live -> live.segment().features.width()).max().orElse(0);
    this.maxEdges = files.maxEdges(featureCount);
  }

  static List<Segment> merge(EdgeSetVersion edges, SegmentFiles files) {
    edges.segments().forEach(source -> source.segment().verify());
    SegmentMerger merger = new SegmentMerger(edges.segments(), files);
    merger.mergeRows(edges);
    merger.writeSegment();
    return merger.merged;
  }

  private void mergeRows(EdgeSetVersion version) {
    RowCursor[] cursors =
        sources.stream().map(source -> new RowCursor(source.segment())).toArray(RowCursor[]::new);
    boolean onlyAppends =
        version.order() == EdgeOrder.ARRIVAL
            && sources.stream().allMatch(source -> source.deleted().size() == 0);
    NodeEdges edges = new NodeEdges(version);
    NodeEdges.RangeConsumer copy = this::copy;
    for (int first = first(cursors); first >= 0; first = first(cursors)) {
      node = cursors[first].node();
      for (int i = onlyAppends ? first : 0; i < cursors.length; i++) {
        long range = cursors[i].hasRow() && cursors[i].node() == node ? cursors[i].advance() : 0;
        if (onlyAppends) {
          copy(i, RowTable.start(range), RowTable.end(range));
        } else {
          edges.set(i, range);
        }
      }
      if (!onlyAppends) {
        edges.drain(copy);
      }
      endRow();
    }
  }

  /** Returns the first cursor that is at the next node, or -1. */
  private static int first(RowCursor[] cursors) {
    int first = -1;
    for (int i = 0; i < cursors.length; i++) {
      if (cursors[i].hasRow() && (first < 0 || cursors[i].key() < cursors[first].key())) {
        first = i;
      }
    }
    return first;
  }

  private void copy(int source, int from, int to) {
    for (int start = from; start < to; ) {
      int end = Math.min(to, start + maxEdges - size);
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
      if (size == maxEdges) {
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
      merged.add(
          files.write(
              nodes,
              ends,
              featureCount,
              index -> index == EdgeRows.FEATURES ? copyFeatures() : copyColumn(index)));
    }
    copies.clear();
    nodes.clear();
    ends.clear();
    size = 0;
  }

  private PackedColumn copyFeatures() {
    PackedColumn packed = FeatureColumn.allocate(size, featureCount);
    FeatureColumn out = FeatureColumn.of(featureCount, packed);
    int[] ranges = copies.elements();
    for (int i = 0, at = 0; featureCount > 0 && i < copies.size(); i += 3) {
      sources.get(ranges[i]).segment().features.copyTo(ranges[i + 1], ranges[i + 2], out, at);
      at += ranges[i + 2] - ranges[i + 1];
    }
    return packed;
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

  /** Goes through the rows of a segment in order. It decodes a few hundred slots at a time. */
  private static final class RowCursor {
    private static final int SLOTS_PER_READ = 256;

    private final RowTable table;
    private final long[] nodes;
    private final long[] keys;
    private final long[] ranges;
    private int nextSlot;
    private int row;
    private int rows;

    RowCursor(Segment segment) {
      table = segment.rowTable;
      nodes = new long[Math.min(SLOTS_PER_READ, table.slotCount())];
      keys = new long[nodes.length];
      ranges = new long[nodes.length];
      read();
    }

    private void read() {
      row = 0;
      rows = 0;
      while (rows == 0 && nextSlot < table.slotCount()) {
        int end = Math.min(table.slotCount(), nextSlot + nodes.length);
        rows = table.readRows(nextSlot, end, nodes, ranges);
        nextSlot = end;
      }
      for (int i = 0; i < rows; i++) {
        keys[i] = RowTable.sortKey(nodes[i]);
      }
    }

    boolean hasRow() {
      return row < rows;
    }

    long node() {
      return nodes[row];
    }

    long key() {
      return keys[row];
    }

    /** Moves to the next row, and returns the range of the present one. */
    long advance() {
      long range = ranges[row++];
      if (row == rows) {
        read();
      }
      return range;
    }
  }
}
