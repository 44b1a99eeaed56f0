package io.batchmill.adjacency;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.stream.Collectors;

/** A naive model of a graph store: one list of edges, which every update and every read scans. */
final class ListGraph {
  static final long LIVE = Long.MAX_VALUE;

  record Edge(
      long node, long neighbour, int relation, long id, float weight, long time, long deletedAt) {
    Edge with(float otherWeight, long otherDeletedAt) {
      return new Edge(node, neighbour, relation, id, otherWeight, time, otherDeletedAt);
    }
  }

  private record Stored(Edge edge, long windowOfDelete) {}

  private final AdjacencySettings settings;
  private final List<Stored> edges = new ArrayList<>();
  private long windowStart = Long.MIN_VALUE;

  ListGraph(AdjacencySettings settings) {
    this.settings = settings;
  }

  void enterWindow(long start) {
    windowStart = start;
    edges.removeIf(this::hasExpired);
  }

  private boolean hasExpired(Stored stored) {
    long oldest = windowStart - settings.history();
    long retention = settings.retention().of(stored.edge.relation);
    return (retention != Retention.FOREVER && stored.edge.time < oldest - retention)
        || (stored.edge.deletedAt != LIVE
            && stored.windowOfDelete + settings.windows().length() <= oldest);
  }

  void apply(int operation, Edge update) {
    float weight = update.weight;
    if (operation != EdgeUpdates.ADD
        || settings.duplicates() != AdjacencySettings.Duplicates.KEEP) {
      for (ListIterator<Stored> all = edges.listIterator(); all.hasNext(); ) {
        Stored stored = all.next();
        Edge old = stored.edge;
        if (old.node != update.node
            || old.neighbour != update.neighbour
            || old.relation != update.relation
            || (operation == EdgeUpdates.DELETE_BY_ID && old.id != update.id)) {
          continue;
        }
        if (settings.softDeletes()) {
          // An edge that was deleted before its own time is seen by no read either way.
          long deletedAt = Math.min(old.deletedAt, Math.max(update.time, old.time));
          long window = old.deletedAt == LIVE ? windowStart : stored.windowOfDelete;
          all.set(new Stored(old.with(old.weight, deletedAt), window));
        } else {
          weight += settings.duplicates() == AdjacencySettings.Duplicates.SUM ? old.weight : 0;
          all.remove();
        }
      }
    }
    if (operation == EdgeUpdates.ADD) {
      edges.add(new Stored(update.with(weight, LIVE), 0));
    }
  }

  /** Returns each node's edges in the store's order. The sort is stable, so ties go by arrival. */
  Map<Long, List<Edge>> rows() {
    Comparator<Edge> byTime = Comparator.comparingLong(Edge::time);
    Comparator<Edge> order =
        switch (settings.order()) {
          case ARRIVAL -> Comparator.comparingInt(edge -> 0);
          case TIME -> byTime;
          case WEIGHT_CLASS ->
              Comparator.comparingInt((Edge edge) -> Math.getExponent(edge.weight))
                  .thenComparing(byTime);
        };
    return edges.stream()
        .map(Stored::edge)
        .sorted(order)
        .collect(Collectors.groupingBy(Edge::node));
  }
}
