package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.input.TimestampUnit;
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
 * When each node is a possible negative. That starts with an add or a timed row of features. With
 * any {@code retention} it ends with the node's last edge or features, and starts anew with its
 * next row.
 */
final class NodeArrivals {
  /** The ticks for which a node stays without a break, and the time at which it appeared. */
  record Stay(int node, long firstTick, long endTick, long time) {}

  /**
   * A row that brings a node, and the first ticks in which it may not, and surely does not, keep
   * it.
   */
  private record Row(Arrival arrival, long maybeEnd, long sureEnd) {}

  private final GraphModel model;

  /** For each node, the longest that it can have stayed, in order, with the earliest times. */
  private final Map<Integer, List<Stay>> possible = new HashMap<>();

  // The shortest that the nodes can have stayed, with the latest times.
  private final Queue<Stay> sureLater = new PriorityQueue<>(Comparator.comparing(Stay::firstTick));
  private final List<Stay> sureNow = new ArrayList<>();
  private long sureTick = Long.MIN_VALUE;

  NodeArrivals(GraphModel model) {
    this.model = model;
    Map<Integer, List<Row>> addsOfNodes = new HashMap<>();
    model.history.forEachAdd(
        add -> {
          Row row =
              new Row(
                  add.arrival,
                  endTick(add.expiry, add.maybeRemoved.tick()),
                  endTick(add.expiry, add.surelyRemoved.tick()));
          for (int node : new int[] {add.link.src(), add.link.dst()}) {
            addsOfNodes.computeIfAbsent(node, unused -> new ArrayList<>(1)).add(row);
          }
        });
    model.features.byNode.forEach(
        (node, versions) ->
            addFeatures(versions, addsOfNodes.computeIfAbsent(node, unused -> new ArrayList<>(1))));
    addsOfNodes.forEach(
        (node, adds) -> {
          possible.put(node, possibleStays(node, adds));
          sureLater.addAll(sureStays(node, adds));
        });
  }

  /** Features without a time bring no node, but keep one that another row has brought. */
  private void addFeatures(List<FeatureHistory.Version> versions, List<Row> rows) {
    List<Row> untimed = new ArrayList<>();
    for (FeatureHistory.Version version : versions) {
      if (version.features != null) {
        (version.arrival.time == TimestampUnit.BEGINNING ? untimed : rows)
            .add(
                new Row(
                    version.arrival,
                    endTick(Arrival.NEVER, version.maybeReplaced),
                    endTick(Arrival.NEVER, version.surelyReplaced)));
      }
    }
    for (Row keeper : untimed) {
      rows.replaceAll(
          row ->
              new Row(
                  row.arrival,
                  Math.max(row.maybeEnd, keeper.maybeEnd),
                  Math.max(row.sureEnd, keeper.sureEnd)));
    }
  }

  /** Any add that may have come since a stay began can have given the node its time. */
  private List<Stay> possibleStays(int node, List<Row> adds) {
    adds.sort(Comparator.comparing(add -> Moment.earliest(add.arrival)));
    List<Stay> stays = new ArrayList<>(1);
    for (Row add : adds) {
      extend(stays, new Stay(node, add.arrival.earliestTick, add.sureEnd, 0));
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
  private List<Stay> sureStays(int node, List<Row> adds) {
    List<Arrival> earliest =
        adds.stream()
            .map(add -> add.arrival)
            .sorted(Comparator.comparing(Moment::earliest))
            .toList();
    adds.sort(Comparator.comparing(add -> Moment.latest(add.arrival)));
    List<Stay> stays = new ArrayList<>(1);
    long timeBefore = Long.MIN_VALUE;
    int next = 0;
    for (Row add : adds) {
      long tick = add.arrival.latestTick();
      for (; next < earliest.size() && earliest.get(next).earliestTick < tick; next++) {
        timeBefore = Math.max(timeBefore, earliest.get(next).time);
      }
      long time = Math.max(timeBefore, add.arrival.time);
      extend(stays, new Stay(node, tick, add.maybeEnd, time));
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

  /** The first tick in which an edge or features no longer keep a node. */
  private long endTick(long expiry, long removalTick) {
    if (!model.retention.anyEdgesExpire()) {
      return Arrival.NEVER;
    }
    // Under before-target, what is removed counts for the rest of its window, and for the history.
    long end =
        Math.min(
            expiry,
            model.graph.isTemporal() && removalTick != Arrival.NEVER
                ? model.windowAfter(removalTick)
                : removalTick);
    // Elsewhere a removal takes effect in its own pane.
    long last = model.tickOfExpiry(end, model.retention.history);
    return model.graph.isTemporal() ? last : Math.min(last, removalTick);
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
