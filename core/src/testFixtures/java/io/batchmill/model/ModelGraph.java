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

/** The graph of a feed as a plain list of edges, played forward one update at a time. */
final class ModelGraph {
  record Node(String type, String name) {}

  /** An edge as one of its ends sees it. */
  record InEdge(Node neighbour, String relation, Live edge) {}

  static final class Live {
    final Update add;
    float weight;
    long deletedAt = Long.MAX_VALUE;

    Live(Update add) {
      this.add = add;
      this.weight = add.weight();
    }
  }

  /**
   * The time of a node's earliest add, and the time from which it must be offered as a negative.
   * They differ only after late rows and panes.
   */
  record Appearance(long time, long dueFrom) {}

  final Map<Node, Appearance> seen = new LinkedHashMap<>();
  private final ModelKeys keys;
  private final Iterator<List<Update>> ticks;
  private final List<Live> edges = new ArrayList<>();
  private List<Update> nextTick;
  private long windowStart = Long.MIN_VALUE;
  private long lastAppearance = Long.MIN_VALUE;

  ModelGraph(ModelKeys keys, List<Update> inInputOrder) {
    this.keys = keys;
    this.ticks =
        inInputOrder.stream()
            .collect(Collectors.groupingBy(Update::tick, TreeMap::new, Collectors.toList()))
            .values()
            .iterator();
    this.nextTick = ticks.hasNext() ? ticks.next() : null;
  }

  /** Plays the updates up to a tick, and then looks at them from a window. */
  void advance(long lastTick, long windowOfTick) {
    for (;
        nextTick != null && nextTick.get(0).tick() <= lastTick;
        nextTick = ticks.hasNext() ? ticks.next() : null) {
      enter(nextTick.get(0).tick());
      nextTick.forEach(this::play);
    }
    enter(windowOfTick);
  }

  private void enter(long tick) {
    if (keys.windowStart(tick) > windowStart) {
      windowStart = keys.windowStart(tick);
      edges.removeIf(edge -> edge.deletedAt != Long.MAX_VALUE);
    }
    if (keys.has("retention")) {
      edges.removeIf(edge -> edge.add.time() < windowStart - keys.millis("retention"));
    }
  }

  private void play(Update update) {
    if (update.delete()) {
      edges.stream()
          .filter(
              edge ->
                  joins(edge.add, update)
                      && (update.id() == null || update.id() == edge.add.edgeId()))
          .forEach(edge -> edge.deletedAt = Math.min(edge.deletedAt, update.time()));
      return;
    }
    Live added = new Live(update);
    if (!keys.is("duplicates", "keep", "keep")) {
      for (Live old :
          edges.stream()
              .filter(edge -> edge.deletedAt == Long.MAX_VALUE && joins(edge.add, update))
              .toList()) {
        added.weight += keys.is("duplicates", "keep", "sum") ? old.weight : 0;
        edges.remove(old);
      }
    }
    edges.add(added);
    appear(keys.src(update), update.time());
    appear(keys.dst(update), update.time());
  }

  private void appear(Node node, long time) {
    Appearance first = seen.get(node);
    if (first == null) {
      lastAppearance = Math.max(lastAppearance, time);
      seen.put(node, new Appearance(time, lastAppearance));
    } else if (time < first.time()) {
      seen.put(node, new Appearance(time, first.dueFrom()));
    }
  }

  private boolean joins(Update add, Update update) {
    boolean symmetric = keys.undirected() && keys.reverse(add.relation()) == null;
    return add.relation().equals(update.relation())
        && ((keys.src(add).equals(keys.src(update)) && keys.dst(add).equals(keys.dst(update)))
            || (symmetric
                && keys.src(add).equals(keys.dst(update))
                && keys.dst(add).equals(keys.src(update))));
  }

  /** Each node's in-edges in order of arrival, with those that this window has deleted. */
  Map<Node, List<InEdge>> inEdges(Predicate<Update> inTraining) {
    Map<Node, List<InEdge>> inEdges = new HashMap<>();
    for (Live edge : edges) {
      Node src = keys.src(edge.add);
      Node dst = keys.dst(edge.add);
      String reverse = keys.reverse(edge.add.relation());
      if (inTraining.test(edge.add)) {
        inEdges
            .computeIfAbsent(dst, node -> new ArrayList<>())
            .add(new InEdge(src, edge.add.relation(), edge));
        if (reverse != null || (keys.undirected() && !src.equals(dst))) {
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
    for (Live edge : edges) {
      if (edge.deletedAt == Long.MAX_VALUE) {
        links
            .computeIfAbsent(
                List.of(edge.add.relation(), keys.src(edge.add)), key -> new HashSet<>())
            .add(keys.dst(edge.add));
        if (keys.undirected()) {
          links
              .computeIfAbsent(
                  List.of(edge.add.relation(), keys.dst(edge.add)), key -> new HashSet<>())
              .add(keys.src(edge.add));
        }
      }
    }
    return links;
  }
}
