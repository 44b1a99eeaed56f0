package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** When each node first came in an add, which is when it becomes a possible negative. */
final class NodeArrivals {
  /** The earliest that a node may have appeared, and the moment by which it surely has. */
  record Node(int number, long earliestTick, long earliestTime, Moment surely) {
    Node merge(Node other) {
      return new Node(
          number,
          Math.min(earliestTick, other.earliestTick),
          Math.min(earliestTime, other.earliestTime),
          surely.min(other.surely));
    }
  }

  private final Map<Integer, Node> nodes = new HashMap<>();
  private final Map<Integer, List<Node>> byType;

  /** For a tick, the highest time of the adds that may have come by then. */
  private final NavigableMap<Long, Long> highestTimes = new TreeMap<>();

  NodeArrivals(GraphModel model) {
    model.history.forEachAdd(
        add -> {
          Arrival at = add.arrival;
          Moment latest = Moment.latest(at);
          for (int node : new int[] {add.link.src(), add.link.dst()}) {
            nodes.merge(node, new Node(node, at.earliestTick, at.time, latest), Node::merge);
          }
          highestTimes.merge(at.earliestTick, at.time, Math::max);
        });
    long highest = Long.MIN_VALUE;
    for (Map.Entry<Long, Long> tick : highestTimes.entrySet()) {
      highest = Math.max(highest, tick.getValue());
      tick.setValue(highest);
    }
    byType =
        nodes.values().stream()
            .sorted(Comparator.comparing(Node::surely))
            .collect(Collectors.groupingBy(node -> model.type(node.number())));
  }

  boolean mayHaveAppeared(int number, long tick, long time) {
    Node node = nodes.get(number);
    return node != null && node.earliestTick() <= tick && node.earliestTime() <= time;
  }

  /** The nodes of a type that the graph surely has after a tick, oldest first. */
  Stream<Node> surelyAppeared(int type, long tick) {
    return byType.getOrDefault(type, List.of()).stream()
        .takeWhile(node -> node.surely().tick() <= tick);
  }

  /**
   * The time from which a node is surely a possible negative. The job may date a late node by the
   * highest time that came before it.
   */
  long surelyUsableFrom(Node node) {
    Map.Entry<Long, Long> before = highestTimes.lowerEntry(node.surely().tick());
    return Math.max(node.surely().time(), before == null ? Long.MIN_VALUE : before.getValue());
  }
}
