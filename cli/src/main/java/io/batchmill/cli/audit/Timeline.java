package io.batchmill.cli.audit;

import static java.util.Objects.requireNonNull;

import io.batchmill.block.RowBlock;
import io.batchmill.connectors.source.InputConnector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Works out the windows of the accepted records. */
final class Timeline {
  private static final long PER_PARTITION = RowBlock.position(1, 0);

  private final long length;
  private final InputConnector input;
  private final boolean inAnyOrder;
  private final Map<Long, Lane> lanes = new HashMap<>();
  private long late;

  /** A partition or a file. */
  private static final class Lane {
    /** The start of its records' places, such as "edges/0@". */
    final String name;

    final List<Arrival> arrivals = new ArrayList<>();

    /** Positions, with a tick by which the output shows that the job had read that far. */
    final NavigableMap<Long, Long> reached = new TreeMap<>();

    long highestTime;
    long highestNumberReached = -1;

    Lane(String name, long firstTime) {
      this.name = name;
      this.highestTime = firstTime;
    }
  }

  Timeline(long length, InputConnector input) {
    this.length = length;
    this.input = input;
    this.inAnyOrder = input.topics().isEmpty();
  }

  static long windowOf(long time, long length) {
    return length == 0 ? 0 : Math.floorDiv(time, length) * length;
  }

  /** How the rejected output names a sample that was rejected when its window closed. */
  static String placeAtClose(long position) {
    return "input " + position / PER_PARTITION + ", row " + position % PER_PARTITION;
  }

  Arrival arrive(String place, long position, long time) {
    int digits = Math.max(place.lastIndexOf(':'), place.lastIndexOf('@')) + 1;
    Lane lane =
        lanes.computeIfAbsent(
            position / PER_PARTITION, unused -> new Lane(place.substring(0, digits), time));
    long window =
        windowOf(inAnyOrder ? time : Math.max(time, lane.highestTime - input.outOfOrder()), length);
    lane.highestTime = Math.max(lane.highestTime, time);
    late += window == windowOf(time, length) ? 0 : 1;
    Arrival arrival = new Arrival(Long.parseLong(place.substring(digits)), position, time, window);
    lane.arrivals.add(arrival);
    return arrival;
  }

  /** Notes that a batch has this record. Calls come in order of their ticks. */
  void confirm(Arrival arrival, long tick) {
    Lane lane = lane(arrival);
    if (lane.reached.ceilingKey(arrival.position) == null) {
      lane.reached.put(arrival.position, tick);
      lane.highestNumberReached = arrival.number;
    }
  }

  /**
   * Gives each record its latest tick. A partition is read in order and its first open window only
   * moves on, so a record entered in its own window or no later than any that follows it.
   *
   * @param allRead whether the job is known to read exactly these records
   */
  void bound(boolean allRead) {
    for (Lane lane : lanes.values()) {
      for (Arrival arrival : lane.arrivals) {
        Map.Entry<Long, Long> proof = lane.reached.ceilingEntry(arrival.position);
        if (allRead || (proof != null && input.isBounded())) {
          arrival.latest = arrival.earliest;
        } else if (proof != null) {
          arrival.latest = Math.max(arrival.earliest, proof.getValue());
        }
      }
    }
  }

  /** Whether a batch has a record that comes after the one at this place, in its partition. */
  Predicate<String> passed() {
    Map<String, Long> reached = new HashMap<>();
    lanes.values().forEach(lane -> reached.put(lane.name, lane.highestNumberReached));
    return place -> {
      String record = place.replaceFirst(", row \\d+$", "");
      int digits = record.lastIndexOf('@') + 1;
      return Long.parseLong(record.substring(digits))
          < reached.getOrDefault(record.substring(0, digits), -1L);
    };
  }

  long late() {
    return late;
  }

  /** The records that the job has read, but perhaps into a later window or pane than their own. */
  long doubtful() {
    return lanes.values().stream()
        .flatMap(lane -> lane.arrivals.stream())
        .filter(arrival -> !arrival.isCertain() && arrival.latest != Arrival.NEVER)
        .count();
  }

  String place(Arrival arrival) {
    return lane(arrival).name + arrival.number;
  }

  private Lane lane(Arrival arrival) {
    return requireNonNull(lanes.get(arrival.position / PER_PARTITION));
  }
}
