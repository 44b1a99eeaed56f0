package io.batchmill.cli.audit.model;

import static java.util.Objects.requireNonNull;

import io.batchmill.block.RowBlock;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.window.Windows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Works out in which ticks the accepted records can have entered the feed. */
public final class Timeline {
  private static final long ROWS_PER_PARTITION = RowBlock.position(1, 0);

  /** The records of a Kafka partition or a file. */
  private static final class Partition {
    final String placePrefix;
    final List<Arrival> arrivals = new ArrayList<>();

    /** For some positions, a tick by which the batches prove that the job had read that far. */
    final NavigableMap<Long, Long> readByTick = new TreeMap<>();

    long highestTime = Long.MIN_VALUE;
    long highestOffsetRead = -1;

    Partition(String placePrefix) {
      this.placePrefix = placePrefix;
    }

    boolean isFile() {
      return placePrefix.endsWith(":");
    }
  }

  private final Windows windows;
  private final InputConnector input;
  private final Map<Long, Partition> partitions = new HashMap<>();
  private long late;
  private long uncertain;

  Timeline(Windows windows, InputConnector input) {
    this.windows = windows;
    this.input = input;
  }

  /** The start of the window that holds a time. */
  public long windowOf(long time) {
    return windows.start(time);
  }

  /** How the rejected output names a sample that was rejected when its window closed. */
  public static String placeAtClose(long position) {
    return "input " + position / ROWS_PER_PARTITION + ", row " + position % ROWS_PER_PARTITION;
  }

  /** Adds the next record of its partition. Only the records of a topic can be late. */
  public Arrival add(String place, long position, long time) {
    int digits = Math.max(place.lastIndexOf(':'), place.lastIndexOf('@')) + 1;
    Partition partition =
        partitions.computeIfAbsent(
            position / ROWS_PER_PARTITION, unused -> new Partition(place.substring(0, digits)));
    partition.highestTime = Math.max(partition.highestTime, time);
    long watermark = partition.isFile() ? time : partition.highestTime - input.outOfOrder();
    long window = windowOf(Math.max(time, watermark));
    late += window == windowOf(time) ? 0 : 1;
    long offset = Long.parseLong(place.substring(digits));
    Arrival arrival = new Arrival(partition.placePrefix, offset, position, time, window);
    partition.arrivals.add(arrival);
    return arrival;
  }

  /** Records that the job had read this record by a tick. Calls come in order of ticks. */
  void markRead(Arrival arrival, long tick) {
    Partition partition = requireNonNull(partitions.get(arrival.position / ROWS_PER_PARTITION));
    if (partition.readByTick.ceilingKey(arrival.position) == null) {
      partition.readByTick.put(arrival.position, tick);
      partition.highestOffsetRead = arrival.offset;
    }
  }

  /**
   * Gives each record its latest tick. A partition is read in order, so a record entered in its own
   * window, or else no later than any record that follows it.
   *
   * @param allRead whether the job is known to read exactly these records
   */
  public void setLatestTicks(boolean allRead) {
    for (Partition partition : partitions.values()) {
      for (Arrival arrival : partition.arrivals) {
        Map.Entry<Long, Long> read = partition.readByTick.ceilingEntry(arrival.position);
        // The job reads all of a backfill before it closes a window.
        if (allRead || partition.isFile() || (read != null && input.isBounded())) {
          arrival.latestTick = arrival.earliestTick;
        } else if (read != null) {
          arrival.latestTick = Math.max(arrival.earliestTick, read.getValue());
          uncertain += arrival.isCertain() ? 0 : 1;
        }
      }
    }
  }

  /** Tests whether the batches prove that the job has read past a place in a topic. */
  public Predicate<String> readPast() {
    Map<String, Long> highestOffsets = new HashMap<>();
    partitions
        .values()
        .forEach(each -> highestOffsets.put(each.placePrefix, each.highestOffsetRead));
    return place -> {
      String record = place.replaceFirst(", row \\d+$", "");
      if (!record.matches(".*@\\d+")) {
        return false;
      }
      int digits = record.lastIndexOf('@') + 1;
      long offset = Long.parseLong(record.substring(digits));
      return offset < highestOffsets.getOrDefault(record.substring(0, digits), -1L);
    };
  }

  /** How many records were late by the times of their own partition. */
  public long late() {
    return late;
  }

  /** How many records the job has read, but perhaps into a later tick than their own. */
  public long uncertain() {
    return uncertain;
  }
}
