package io.batchmill.adjacency;

import java.util.List;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The edges of one node, or a part of them, in their {@link EdgeOrder}: one range of offsets in
 * each segment. An edge's <i>rank</i> is its index in that order, and its <i>address</i> names a
 * segment and an offset. An instance serves one thread.
 */
public final class NodeEdges {
  public static final long NO_EDGE = -1;

  /** Finding a rank among ranges that interleave costs about as much as this many lookups. */
  private static final int INTERLEAVED_READ_COST = 32;

  private final EdgeSetVersion edgeSet;
  private final List<LiveSegment> segments;
  private final int[] from;
  private final int[] to;
  private @Nullable Boolean interleaves;

  NodeEdges(EdgeSetVersion edgeSet) {
    this.edgeSet = edgeSet;
    this.segments = edgeSet.segments();
    this.from = new int[segments.size()];
    this.to = new int[segments.size()];
  }

  private NodeEdges copy() {
    NodeEdges copy = new NodeEdges(edgeSet);
    System.arraycopy(from, 0, copy.from, 0, from.length);
    System.arraycopy(to, 0, copy.to, 0, to.length);
    return copy;
  }

  void set(int segment, long range) {
    from[segment] = RowTable.start(range);
    to[segment] = RowTable.end(range);
    interleaves = null;
  }

  static long address(int segment, int offset) {
    return (long) segment << 32 | offset;
  }

  static int segmentOf(long address) {
    return (int) (address >>> 32);
  }

  static int offsetOf(long address) {
    return (int) address;
  }

  private Segment segment(int index) {
    return segments.get(index).segment();
  }

  private DeletionVector deleted(int index) {
    return segments.get(index).deleted();
  }

  public long get(EdgeField field, long address) {
    return segment(segmentOf(address)).get(field, offsetOf(address));
  }

  /** Returns a number that rises with arrival. It is 0 if the edges are in order of arrival. */
  public long sequence(long address) {
    return segment(segmentOf(address)).sequence(offsetOf(address));
  }

  /** Returns when an edge was soft-deleted, or {@code Long.MAX_VALUE} if it is live. */
  public long deletedAt(long address) {
    return segment(segmentOf(address)).deletedAt(offsetOf(address));
  }

  /** Counts the edges, with those that are soft-deleted. */
  public int size() {
    int size = 0;
    for (int i = 0; i < from.length; i++) {
      size = Math.addExact(size, deleted(i).liveBetween(from[i], to[i]));
    }
    return size;
  }

  /** Returns the edges before a time. They must be in order of time, or of one weight class. */
  public NodeEdges before(long time) {
    NodeEdges earlier = copy();
    for (int i = 0; i < from.length; i++) {
      Segment segment = segment(i);
      // Most reads are of the recent past, where whole segments are before the time.
      if (from[i] < to[i] && segment.time(to[i] - 1) >= time) {
        earlier.to[i] = BinarySearch.first(from[i], to[i], at -> segment.time(at) >= time);
      }
    }
    return earlier;
  }

  /** Returns the edges from a time on, with the same condition. */
  public NodeEdges since(long time) {
    NodeEdges later = copy();
    for (int i = 0; i < from.length; i++) {
      Segment segment = segment(i);
      if (from[i] < to[i] && segment.time(from[i]) < time) {
        later.from[i] = BinarySearch.first(from[i], to[i], at -> segment.time(at) >= time);
      }
    }
    return later;
  }

  /**
   * Splits edges that are in order of weight class. A class whose edges are all gone is left out.
   */
  public SortedMap<Integer, NodeEdges> byWeightClass() {
    SortedMap<Integer, NodeEdges> classes = new TreeMap<>();
    for (int i = 0; i < from.length; i++) {
      Segment segment = segment(i);
      for (int start = from[i], end; start < to[i]; start = end) {
        int weightClass = segment.weightClass(start);
        end = BinarySearch.first(start + 1, to[i], at -> segment.weightClass(at) > weightClass);
        if (deleted(i).liveBetween(start, end) > 0) {
          classes
              .computeIfAbsent(weightClass, unused -> new NodeEdges(edgeSet))
              .set(i, RowTable.range(start, end));
        }
      }
    }
    return classes;
  }

  /** Returns the address of the edge with a rank below {@link #size}. */
  public long at(int rank) {
    if (interleaves()) {
      edgeSet.extraReads().add(INTERLEAVED_READ_COST);
      return copy().narrowTo(rank);
    }
    int left = rank;
    for (int i = 0; ; i++) {
      int size = deleted(i).liveBetween(from[i], to[i]);
      if (left < size) {
        return address(i, deleted(i).liveOffset(from[i], to[i], left));
      }
      left -= size;
    }
  }

  /** Whether a later segment has an edge that comes before one of an earlier segment. */
  private boolean interleaves() {
    if (edgeSet.order() == EdgeOrder.ARRIVAL) {
      return false;
    }
    if (interleaves == null) {
      boolean found = false;
      for (int i = 0, previous = -1; i < from.length && !found; i++) {
        if (from[i] < to[i]) {
          found = previous >= 0 && compare(previous, to[previous] - 1, i, from[i]) > 0;
          previous = i;
        }
      }
      interleaves = found;
    }
    return interleaves;
  }

  /** A soft-deleted edge ties with its replaced copy in an older segment, which is put first. */
  private int compare(int one, int offset, int other, int otherOffset) {
    int order = edgeSet.order().compare(segment(one), offset, segment(other), otherOffset);
    return order != 0 ? order : Integer.compare(one, other);
  }

  /** Finds a rank as quickselect does: it halves the longest range until its middle is the edge. */
  private long narrowTo(int rank) {
    int[] cuts = new int[from.length];
    for (int left = rank; ; ) {
      int pivot = longestRange();
      int middle = (from[pivot] + to[pivot]) >>> 1;
      int before = 0;
      for (int i = 0; i < from.length; i++) {
        cuts[i] = i == pivot ? middle : firstAfter(i, pivot, middle);
        before += deleted(i).liveBetween(from[i], cuts[i]);
      }
      boolean isLive = !deleted(pivot).contains(middle);
      if (left == before && isLive) {
        return address(pivot, middle);
      } else if (left < before) {
        System.arraycopy(cuts, 0, to, 0, cuts.length);
      } else {
        left -= before + (isLive ? 1 : 0);
        System.arraycopy(cuts, 0, from, 0, cuts.length);
        from[pivot]++;
      }
    }
  }

  private int longestRange() {
    int longest = 0;
    for (int i = 1; i < from.length; i++) {
      longest = to[i] - from[i] > to[longest] - from[longest] ? i : longest;
    }
    return longest;
  }

  private int firstAfter(int segment, int other, int offset) {
    return BinarySearch.first(
        from[segment], to[segment], at -> compare(segment, at, other, offset) > 0);
  }

  /** Takes the last edge off this part and returns its address, or {@link #NO_EDGE}. */
  public long removeLast() {
    int last = -1;
    for (int i = 0; i < from.length; i++) {
      if (from[i] < to[i] && deleted(i).contains(to[i] - 1)) {
        int live = deleted(i).liveBetween(from[i], to[i]);
        to[i] = live == 0 ? from[i] : deleted(i).liveOffset(from[i], to[i], live - 1) + 1;
      }
      if (from[i] < to[i]
          && (last < 0 || !interleaves() || compare(i, to[i] - 1, last, to[last] - 1) > 0)) {
        last = i;
      }
    }
    return last < 0 ? NO_EDGE : address(last, --to[last]);
  }

  /** Whether a live edge of the relation leads to the neighbour. */
  public boolean hasNeighbour(long neighbour, int relation) {
    return hasNeighbourSince(neighbour, relation, Long.MIN_VALUE);
  }

  /** Does the same for the edges from a time on. */
  public boolean hasNeighbourSince(long neighbour, int relation, long time) {
    return anyTo(neighbour, OptionalLong.empty(), edge -> isLive(edge, relation, time));
  }

  /**
   * Whether an edge of the relation with exactly this time, live or not, leads to the neighbour.
   */
  public boolean hasNeighbourAt(long neighbour, int relation, long time) {
    return anyTo(
        neighbour,
        OptionalLong.empty(),
        edge -> get(EdgeField.RELATION, edge) == relation && get(EdgeField.TIME, edge) == time);
  }

  /** Passes on the neighbour of each live edge of the relation from a time on, in any order. */
  public void forEachNeighbour(int relation, long time, LongConsumer out) {
    for (int i = 0; i < from.length; i++) {
      for (int at = from[i]; at < to[i]; at++) {
        if (!deleted(i).contains(at) && isLive(address(i, at), relation, time)) {
          out.accept(segment(i).get(EdgeField.NEIGHBOUR, at));
        }
      }
    }
  }

  private boolean isLive(long edge, int relation, long since) {
    return get(EdgeField.RELATION, edge) == relation
        && deletedAt(edge) == Long.MAX_VALUE
        && get(EdgeField.TIME, edge) >= since;
  }

  /** Does what {@link Segment#anyTo} does, with addresses. It needs all of the node's edges. */
  boolean anyTo(long neighbour, OptionalLong id, LongPredicate test) {
    for (int i = 0; i < from.length; i++) {
      int index = i;
      if (from[i] < to[i]
          && segment(i)
              .anyTo(
                  from[i],
                  to[i],
                  neighbour,
                  id,
                  at -> !deleted(index).contains(at) && test.test(address(index, at)))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the address of the edge with this time and sequence, or {@link #NO_EDGE}. */
  long find(long time, long sequence) {
    for (int i = 0; i < from.length; i++) {
      Segment segment = segment(i);
      int at =
          BinarySearch.first(
              from[i],
              to[i],
              n ->
                  segment.time(n) != time
                      ? segment.time(n) > time
                      : segment.sequence(n) >= sequence);
      if (at < to[i]
          && segment.time(at) == time
          && segment.sequence(at) == sequence
          && !deleted(i).contains(at)) {
        return address(i, at);
      }
    }
    return NO_EDGE;
  }

  /** Takes ranges of offsets. */
  interface RangeConsumer {
    void accept(int segment, int from, int to);
  }

  /** Passes on all edges in order, as ranges without deleted ones. This part is used up. */
  void drain(RangeConsumer out) {
    if (!interleaves()) {
      for (int i = 0; i < from.length; i++) {
        drain(i, to[i], out);
      }
      return;
    }
    while (true) {
      int first = firstRange(-1);
      int second = firstRange(first);
      if (second < 0) {
        drain(first, to[first], out);
        return;
      }
      int start = from[first];
      IntPredicate isPastSecond = n -> compare(first, start + n, second, from[second]) > 0;
      drain(first, start + BinarySearch.firstNear(1, to[first] - start, isPastSecond), out);
    }
  }

  /** Returns the segment, other than the given one, whose range starts first, or -1. */
  private int firstRange(int except) {
    int first = -1;
    for (int i = 0; i < from.length; i++) {
      if (i != except
          && from[i] < to[i]
          && (first < 0 || compare(i, from[i], first, from[first]) < 0)) {
        first = i;
      }
    }
    return first;
  }

  private void drain(int segment, int end, RangeConsumer out) {
    DeletionVector deleted = deleted(segment);
    int start = from[segment];
    for (int at = start; deleted.size() > 0 && at < end; at++) {
      if (deleted.contains(at)) {
        if (start < at) {
          out.accept(segment, start, at);
        }
        start = at + 1;
      }
    }
    if (start < end) {
      out.accept(segment, start, end);
    }
    from[segment] = end;
  }
}
