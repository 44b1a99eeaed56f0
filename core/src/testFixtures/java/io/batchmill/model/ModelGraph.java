package io.batchmill.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Models the graph of a feed as a plain list of edges, and applies one update at a time. */
final class ModelGraph {
  record Node(String type, String name) {}

  /** An edge as one of its ends sees it. */
  record InEdge(Node neighbour, String relation, StoredEdge edge) {}

  static final class StoredEdge {
    final Update add;
    float weight;
    long deletedAt = Long.MAX_VALUE;

    StoredEdge(Update add) {
      this.add = add;
      this.weight = add.weight();
    }
  }

  /**
   * The time of a node's earliest add, and the time from which it must be offered as a negative.
   * They differ only after late rows and panes.
   */
  record Appearance(long time, long requiredFrom) {}

  final Map<Node, Appearance> seen = new LinkedHashMap<>();
  private final ModelOptions options;
  private final Iterator<List<Update>> ticks;
  private final List<StoredEdge> edges = new ArrayList<>();
  private List<Update> nextTick;
  private long windowStart = Long.MIN_VALUE;

  ModelGraph(ModelOptions options, List<Update> inInputOrder) {
    this.options = options;
    this.ticks =
        inInputOrder.stream()
            .collect(Collectors.groupingBy(Update::tick, TreeMap::new, Collectors.toList()))
            .values()
            .iterator();
    this.nextTick = ticks.hasNext() ? ticks.next() : null;
  }

  /**
   * Applies the updates up to {@code lastTick}, then moves to the window of {@code windowOfTick}.
   */
  void advance(long lastTick, long windowOfTick) {
    for (;
        nextTick != null && nextTick.get(0).tick() <= lastTick;
        nextTick = ticks.hasNext() ? ticks.next() : null) {
      enter(nextTick.get(0).tick());
      nextTick.forEach(this::apply);
      enter(nextTick.get(0).tick());
    }
    enter(windowOfTick);
  }

  private void enter(long tick) {
    if (options.windowStart(tick) > windowStart) {
      windowStart = options.windowStart(tick);
      edges.removeIf(edge -> edge.deletedAt != Long.MAX_VALUE);
    }
    edges.removeIf(edge -> edge.add.time() < options.oldestKept(edge.add.relation(), windowStart));
    if (options.nodesExpire()) {
      // Under before-target, an edge that this window deletes is live for a part of it.
      Set<Node> withEdges = new HashSet<>();
      for (StoredEdge edge : edges) {
        if (edge.deletedAt == Long.MAX_VALUE || options.temporal()) {
          withEdges.addAll(List.of(options.src(edge.add), options.dst(edge.add)));
        }
      }
      seen.keySet().retainAll(withEdges);
    }
  }

  private void apply(Update update) {
    if (update.delete()) {
      edges.stream()
          .filter(
              edge ->
                  joins(edge.add, update)
                      && (update.id() == null || update.id() == edge.add.edgeId()))
          .forEach(edge -> edge.deletedAt = Math.min(edge.deletedAt, update.time()));
      return;
    }
    StoredEdge added = new StoredEdge(update);
    if (!options.is("duplicates", "keep", "keep")) {
      for (StoredEdge old :
          edges.stream()
              .filter(edge -> edge.deletedAt == Long.MAX_VALUE && joins(edge.add, update))
              .toList()) {
        added.weight += options.is("duplicates", "keep", "sum") ? old.weight : 0;
        edges.remove(old);
      }
    }
    edges.add(added);
    appear(options.src(update), update.time());
    appear(options.dst(update), update.time());
  }

  private void appear(Node node, long time) {
    Appearance first = seen.get(node);
    if (first == null) {
      seen.put(node, new Appearance(time, time));
    } else if (time < first.time()) {
      seen.put(node, new Appearance(time, first.requiredFrom()));
    }
  }

  private boolean joins(Update add, Update update) {
    if (!add.relation().equals(update.relation())) {
      return false;
    }
    if (add.src().equals(update.src()) && add.dst().equals(update.dst())) {
      return true;
    }
    return options.undirected()
        && options.reverse(add.relation()) == null
        && options.src(add).equals(options.dst(update))
        && options.dst(add).equals(options.src(update));
  }

  /** Each node's in-edges in order of arrival, with those that this window has deleted. */
  Map<Node, List<InEdge>> inEdges(Predicate<Update> inTraining) {
    Map<Node, List<InEdge>> inEdges = new HashMap<>();
    for (StoredEdge edge : edges) {
      Node src = options.src(edge.add);
      Node dst = options.dst(edge.add);
      String reverse = options.reverse(edge.add.relation());
      if (inTraining.test(edge.add)) {
        inEdges
            .computeIfAbsent(dst, node -> new ArrayList<>())
            .add(new InEdge(src, edge.add.relation(), edge));
        if (reverse != null || (options.undirected() && !src.equals(dst))) {
          inEdges
              .computeIfAbsent(src, node -> new ArrayList<>())
              .add(new InEdge(dst, reverse != null ? reverse : edge.add.relation(), edge));
        }
      }
    }
    return inEdges;
  }

  /** For a relation and a source, the nodes that it links to now. */
  Map<List<Object>, Set<Node>> links() {
    Map<List<Object>, Set<Node>> links = new HashMap<>();
    for (StoredEdge edge : edges) {
      if (edge.deletedAt == Long.MAX_VALUE) {
        links
            .computeIfAbsent(
                List.of(edge.add.relation(), options.src(edge.add)), key -> new HashSet<>())
            .add(options.dst(edge.add));
        if (options.undirected()) {
          links
              .computeIfAbsent(
                  List.of(edge.add.relation(), options.dst(edge.add)), key -> new HashSet<>())
              .add(options.src(edge.add));
        }
      }
    }
    return links;
  }
}
