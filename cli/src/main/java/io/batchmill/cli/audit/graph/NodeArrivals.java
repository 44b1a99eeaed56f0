package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;

/**
 * When each node is a possible negative. That starts with an add. With any {@code retention} it
 * ends with the node's last edge, and starts anew with its next add.
 */
final class NodeArrivals {
  /** The ticks for which a node stays without a break, and the time at which it appeared. */
  record Stay(int node, long firstTick, long endTick, long time) {}

  private final GraphModel model;

  /** For each node, the longest that it can have stayed, in order, with the earliest times. */
  private final Map<Integer, List<Stay>> possible = new HashMap<>();

  // The shortest that the nodes can have stayed, with the latest times.
  private final Queue<Stay> sureLater = new PriorityQueue<>(Comparator.comparing(Stay::firstTick));
  private final List<Stay> sureNow = new ArrayList<>();
  private long sureTick = Long.MIN_VALUE;

  NodeArrivals(GraphModel model) {
    this.model = model;
    Map<Integer, List<EdgeUpdate>> addsOfNodes = new HashMap<>();
    model.history.forEachAdd(
        add -> {
          for (int node : new int[] {add.link.src(), add.link.dst()}) {
            addsOfNodes.computeIfAbsent(node, unused -> new ArrayList<>(1)).add(add);
          }
        });
    addsOfNodes.forEach(
        (node, adds) -> {
          possible.put(node, possibleStays(node, adds));
          sureLater.addAll(sureStays(node, adds));
        });
  }

  /** Any add that may have come since a stay began can have given the node its time. */
  private List<Stay> possibleStays(int node, List<EdgeUpdate> adds) {
    adds.sort(Comparator.comparing(add -> Moment.earliest(add.arrival)));
    List<Stay> stays = new ArrayList<>(1);
    for (EdgeUpdate add : adds) {
      extend(stays, new Stay(node, add.arrival.earliestTick, endTick(add, add.surelyRemoved), 0));
    }
    adds.sort(Comparator.comparingLong(add -> add.arrival.latestTick()));
    long time = Arrival.NEVER;
    for (int i = stays.size() - 1, last = adds.size() - 1; i >= 0; i--) {
      Stay stay = stays.get(i);
      for (; last >= 0 && adds.get(last).arrival.latestTick() >= stay.firstTick(); last--) {
        time = Math.min(time, adds.get(last).arrival.time);
      }
      stays.set(i, new Stay(node, stay.firstTick(), stay.endTick(), time));
    }
    return stays;
  }

  /** An add that may have come in an earlier tick can have given the node a later time. */
  private List<Stay> sureStays(int node, List<EdgeUpdate> adds) {
    List<Arrival> earliest =
        adds.stream()
            .map(add -> add.arrival)
            .sorted(Comparator.comparing(Moment::earliest))
            .toList();
    adds.sort(Comparator.comparing(add -> Moment.latest(add.arrival)));
    List<Stay> stays = new ArrayList<>(1);
    long timeBefore = Long.MIN_VALUE;
    int next = 0;
    for (EdgeUpdate add : adds) {
      long tick = add.arrival.latestTick();
      for (; next < earliest.size() && earliest.get(next).earliestTick < tick; next++) {
        timeBefore = Math.max(timeBefore, earliest.get(next).time);
      }
      long time = Math.max(timeBefore, add.arrival.time);
      extend(stays, new Stay(node, tick, endTick(add, add.maybeRemoved), time));
    }
    return stays;
  }

  /** Stays that only touch are not joined, since nodes expire before a window's first add. */
  private static void extend(List<Stay> stays, Stay next) {
    int last = stays.size() - 1;
    if (last >= 0 && next.firstTick() < stays.get(last).endTick()) {
      Stay stay = stays.get(last);
      long end = Math.max(stay.endTick(), next.endTick());
      stays.set(last, new Stay(stay.node(), stay.firstTick(), end, stay.time()));
    } else if (next.firstTick() < next.endTick()) {
      stays.add(next);
    }
  }

  /** The first tick in which an edge no longer keeps its nodes. */
  private long endTick(EdgeUpdate add, Moment removal) {
    if (!model.retention.anyEdgesExpire()) {
      return Arrival.NEVER;
    }
    // Under before-target, a deleted edge counts for the rest of its window.
    return Math.min(
        add.expiry,
        model.graph.isTemporal() && removal.tick() != Arrival.NEVER
            ? model.windowAfter(removal.tick())
            : removal.tick());
  }

  /** The last stay of a node that may have begun by a tick. It may be over. */
  Optional<Stay> lastPossibleStay(int node, long tick) {
    List<Stay> stays = possible.getOrDefault(node, List.of());
    int last = EdgeHistory.lastIndex(stays, stay -> stay.firstTick() <= tick);
    return last < 0 ? Optional.empty() : Optional.of(stays.get(last));
  }

  boolean isReturn(Stay stay) {
    return lastPossibleStay(stay.node(), stay.firstTick() - 1).isPresent();
  }

  /**
   * The nodes of a type that the graph surely has after a tick, earliest first. Calls come in order
   * of ticks.
   */
  Stream<Stay> surelyPresent(int type, long tick) {
    if (tick != sureTick) {
      sureTick = tick;
      while (!sureLater.isEmpty() && sureLater.element().firstTick() <= tick) {
        sureNow.add(sureLater.remove());
      }
      sureNow.removeIf(stay -> stay.endTick() <= tick);
      sureNow.sort(Comparator.comparingLong(Stay::time));
    }
    return sureNow.stream().filter(stay -> model.type(stay.node()) == type);
  }
}
