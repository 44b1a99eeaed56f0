package io.batchmill.cli.audit.graph;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The edges that can ever be sampled for one node under one fanout, oldest first as {@code
 * strategy: recent} orders them. They form a binary tree of ranges, so that a search passes over a
 * hub's later, deleted, expired and excluded edges without looking at each.
 */
final class InEdges {
  private static final int LEAF_SIZE = 16;
  private static final Comparator<EdgeUpdate> OLDEST_FIRST =
      Comparator.comparingLong((EdgeUpdate add) -> add.arrival.time)
          .thenComparingLong(add -> add.arrival.earliestTick)
          .thenComparingLong(add -> add.arrival.position);

  /** All the node's edges, of which this range has those from {@code from} up to {@code to}. */
  final List<EdgeUpdate> edges;

  private final int from;
  private final int to;

  /** The older and the newer half; none for a leaf. */
  private final List<InEdges> halves;

  private final EdgeUpdate.Lifetime lifetime;
  private final boolean hasOneLink;

  /** Sorts the edges, of which there is at least one. */
  static InEdges of(List<EdgeUpdate> edges) {
    edges.sort(OLDEST_FIRST);
    return new InEdges(edges, 0, edges.size());
  }

  private InEdges(List<EdgeUpdate> edges, int from, int to) {
    this.edges = edges;
    this.from = from;
    this.to = to;
    int middle = (from + to) >>> 1;
    halves =
        to - from <= LEAF_SIZE
            ? List.of()
            : List.of(new InEdges(edges, from, middle), new InEdges(edges, middle, to));
    List<EdgeUpdate> range = edges.subList(from, to);
    Stream<EdgeUpdate.Lifetime> parts =
        halves.isEmpty()
            ? range.stream().map(EdgeUpdate::lifetime)
            : halves.stream().map(half -> half.lifetime);
    lifetime = parts.reduce(EdgeUpdate.Lifetime::union).orElseThrow();
    hasOneLink = range.stream().allMatch(add -> add.link.equals(range.get(0).link));
  }

  /** The index of the newest edge before {@code end} that may be visible, or -1. */
  int newestBefore(int end, VisibleEdges visible) {
    if (from >= end
        || !visible.mayHave(lifetime)
        || (hasOneLink && visible.excludes(edges.get(from).link))) {
      return -1;
    } else if (!halves.isEmpty()) {
      int newer = halves.get(1).newestBefore(end, visible);
      return newer >= 0 ? newer : halves.get(0).newestBefore(end, visible);
    }
    for (int i = Math.min(end, to) - 1; i >= from; i--) {
      if (visible.mayHave(edges.get(i).lifetime()) && !visible.excludes(edges.get(i).link)) {
        return i;
      }
    }
    return -1;
  }
}
