package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * One immutable version of an {@link EdgeSet}.
 *
 * @param segments oldest first
 * @param extraReads is shared by all versions, and counts the reads that a compaction would save
 */
record EdgeSetVersion(EdgeOrder order, List<LiveSegment> segments, LongAdder extraReads) {
  static final EdgeSetVersion EMPTY =
      new EdgeSetVersion(EdgeOrder.ARRIVAL, List.of(), new LongAdder());

  EdgeSetVersion with(List<LiveSegment> others) {
    return new EdgeSetVersion(order, List.copyOf(others), extraReads);
  }

  long size() {
    long size = 0;
    for (LiveSegment segment : segments) {
      size += segment.size();
    }
    return size;
  }

  /** Whether a node's edges are simply a range of offsets in the only segment. */
  boolean isPlainCsr() {
    return segments.size() == 1 && segments.get(0).deleted().size() == 0;
  }

  NodeEdges edgesOf(long node) {
    NodeEdges edges = new NodeEdges(this);
    for (int i = 0; i < segments.size(); i++) {
      edges.set(i, segments.get(i).segment().rowTable.find(node));
    }
    return edges;
  }

  boolean hasEdges(long node) {
    for (LiveSegment live : segments) {
      long range = live.segment().rowTable.find(node);
      if (live.deleted().liveBetween(RowTable.start(range), RowTable.end(range)) > 0) {
        return true;
      }
    }
    return false;
  }

  /** Does what {@link #hasEdges} does for many nodes, whose cache misses then overlap. */
  boolean[] haveEdges(long[] nodes) {
    boolean[] found = new boolean[nodes.length];
    long[] sought = nodes.clone();
    int[] indexes = IndexSort.identity(nodes.length);
    long[] ranges = new long[nodes.length];
    int count = nodes.length;
    for (LiveSegment live : segments) {
      live.segment().rowTable.findAll(sought, 0, count, ranges);
      int left = 0;
      for (int i = 0; i < count; i++) {
        if (live.deleted().liveBetween(RowTable.start(ranges[i]), RowTable.end(ranges[i])) > 0) {
          found[indexes[i]] = true;
        } else {
          sought[left] = sought[i];
          indexes[left++] = indexes[i];
        }
      }
      count = left;
    }
    return found;
  }

  /** Counts the reads of a lookup beyond those of a plain CSR: further runs, and deletions. */
  int extraReadsPerLookup() {
    int extra = 0;
    for (int i = 0; i < segments.size(); i++) {
      extra += i > 0 && segments.get(i).run() != segments.get(i - 1).run() ? 1 : 0;
      extra += segments.get(i).deleted().size() > 0 ? 1 : 0;
    }
    return extra;
  }

  void countLookups(int nodes) {
    if (extraReadsPerLookup() > 0) {
      extraReads.add((long) nodes * extraReadsPerLookup());
    }
  }

  /** Emits all edges as tables of {@link EdgeRows}, segment by segment. */
  void export(int rowsPerTable, Consumer<Table> out) {
    IntArrayList offsets = new IntArrayList();
    LongArrayList nodes = new LongArrayList();
    for (LiveSegment live : segments) {
      Segment segment = live.segment();
      segment.verify();
      for (int offset = 0, slot = 0, left = live.size(); left > 0; offset++) {
        while (segment.rowTable.startAt(slot + 1) <= offset) {
          slot++;
        }
        if (!live.deleted().contains(offset)) {
          offsets.add(offset);
          nodes.add(segment.rowTable.nodeAt(slot));
          if (--left == 0 || offsets.size() * (1 + segment.features.width() / 8) >= rowsPerTable) {
            out.accept(segment.rows(offsets.toIntArray(), Column.of(nodes)));
            offsets.clear();
            nodes.clear();
          }
        }
      }
    }
  }
}
