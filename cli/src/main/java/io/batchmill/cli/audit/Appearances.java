package io.batchmill.cli.audit;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** When each node first came in an add, which is when it becomes a possible negative. */
final class Appearances {
  /**
   * One node.
   *
   * @param surest the add by which the graph surely has it
   */
  record Node(int number, long earliestTick, long earliestTime, Arrival surest) {
    Node merge(Node other) {
      return new Node(
          number,
          Math.min(earliestTick, other.earliestTick),
          Math.min(earliestTime, other.earliestTime),
          BinaryOperator.minBy(Arrival.BY_LATEST).apply(surest, other.surest));
    }
  }

  private final Map<Integer, Node> nodes = new HashMap<>();
  private final Map<Integer, List<Node>> byType;

  /** For a tick, the highest time of the adds that may have come by then. */
  private final NavigableMap<Long, Long> highestTimes = new TreeMap<>();

  Appearances(GraphModel model) {
    model.history.forEach(
        (link, adds) -> {
          for (EdgeHistory.Update add : adds) {
            Arrival arrival = add.arrival;
            for (int end : new int[] {link.src(), link.dst()}) {
              nodes.merge(end, new Node(end, arrival.earliest, arrival.time, arrival), Node::merge);
            }
            highestTimes.merge(arrival.earliest, arrival.time, Math::max);
          }
        });
    long highest = Long.MIN_VALUE;
    for (Map.Entry<Long, Long> tick : highestTimes.entrySet()) {
      highest = Math.max(highest, tick.getValue());
      tick.setValue(highest);
    }
    byType =
        nodes.values().stream()
            .sorted(Comparator.comparing(Node::surest, Arrival.BY_LATEST))
            .collect(Collectors.groupingBy(node -> model.type(node.number())));
  }

  boolean mayHaveAppeared(int number, long tick, long time) {
    Node node = nodes.get(number);
    return node != null && node.earliestTick() <= tick && node.earliestTime() <= time;
  }

  /** The nodes of a type that the graph surely has after a tick, in the order of {@link #dueAt}. */
  Stream<Node> surelyKnown(int type, long tick) {
    return byType.getOrDefault(type, List.of()).stream()
        .takeWhile(node -> node.surest().latest <= tick);
  }

  /** The time from which a node must count. A late one may count from what came before it. */
  long dueAt(Node node) {
    Map.Entry<Long, Long> earlier = highestTimes.lowerEntry(node.surest().latest);
    return Math.max(node.surest().time, earlier == null ? Long.MIN_VALUE : earlier.getValue());
  }
}
