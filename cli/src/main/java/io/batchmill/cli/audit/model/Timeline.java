package io.batchmill.cli.audit.model;

import static java.util.Objects.requireNonNull;

import io.batchmill.block.RowBlock;
import io.batchmill.cli.audit.output.SideRecords;
import io.batchmill.connectors.source.FeedInputs;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.input.TimestampUnit;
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
    final InputConnector input;
    final String placePrefix;
    final List<Arrival> arrivals = new ArrayList<>();

    /** For some positions, a tick by which the batches prove that the job had read that far. */
    final NavigableMap<Long, Long> readByTick = new TreeMap<>();

    long highestTime = Long.MIN_VALUE;
    long highestOffsetRead = -1;

    Partition(InputConnector input, String placePrefix) {
      this.input = input;
      this.placePrefix = placePrefix;
    }

    boolean isFile() {
      return placePrefix.endsWith(":");
    }
  }

  private final Windows windows;
  private final FeedInputs inputs;
  private final Map<Long, Partition> partitions = new HashMap<>();
  private long late;
  private long uncertain;

  Timeline(Windows windows, FeedInputs inputs) {
    this.windows = windows;
    this.inputs = inputs;
  }

  /** The start of the window that holds a time. */
  public long windowOf(long time) {
    return windows.start(time);
  }

  static long partitionOf(long position) {
    return Math.floorDiv(position, ROWS_PER_PARTITION);
  }

  /** A record's position counted from the start of its own input. */
  public long positionInInput(Arrival arrival) {
    return arrival.position
        - inputs.all().get(arrival.input).definition().firstPosition(inputs.all().size());
  }

  /** The unit of the times in a record, which a backfill may have of its own. */
  public TimestampUnit timeUnit(Arrival arrival) {
    Partition partition = requireNonNull(partitions.get(arrival.partition()));
    InputConnector input = partition.input;
    return (partition.isFile() ? input.backfill().orElse(input) : input).definition().timeUnit();
  }

  /** How the rejected output names a row that was rejected when its window closed. */
  public String placeAtClose(Arrival arrival) {
    long position = positionInInput(arrival);
    return inputs.all().get(arrival.input).definition().key()
        + " "
        + position / ROWS_PER_PARTITION
        + ", row "
        + position % ROWS_PER_PARTITION;
  }

  /** Adds the next record of its partition. Only the records of a topic can be late. */
  public Arrival add(InputConnector input, String place, long position, long time) {
    int digits = Math.max(place.lastIndexOf(':'), place.lastIndexOf('@')) + 1;
    Partition partition =
        partitions.computeIfAbsent(
            partitionOf(position), unused -> new Partition(input, place.substring(0, digits)));
    partition.highestTime = Math.max(partition.highestTime, time);
    long watermark = partition.isFile() ? time : partition.highestTime - input.outOfOrder();
    long window = windowOf(Math.max(time, watermark));
    late += window == windowOf(time) ? 0 : 1;
    long offset = Long.parseLong(place.substring(digits));
    Arrival arrival =
        new Arrival(
            input.definition().index(), partition.placePrefix, offset, position, time, window);
    partition.arrivals.add(arrival);
    return arrival;
  }

  /** Records that the job had read this record by a tick. */
  public void markRead(Arrival arrival, long tick) {
    Partition partition = requireNonNull(partitions.get(arrival.partition()));
    NavigableMap<Long, Long> proofs = partition.readByTick;
    Map.Entry<Long, Long> known = proofs.ceilingEntry(arrival.position);
    if (known == null || known.getValue() > tick) {
      proofs.put(arrival.position, tick);
      partition.highestOffsetRead = Math.max(partition.highestOffsetRead, arrival.offset);
      // The ticks must rise with the positions.
      for (Map.Entry<Long, Long> weaker = proofs.lowerEntry(arrival.position);
          weaker != null && weaker.getValue() >= tick;
          weaker = proofs.lowerEntry(arrival.position)) {
        proofs.remove(weaker.getKey());
      }
    }
  }

  /**
   * Gives each record its latest tick. A partition is read in order, so a record entered in its own
   * window, or else no later than any record that follows it.
   *
   * @param allRead whether the job is known to read exactly these records
   */
  public void setLatestTicks(boolean allRead) {
    boolean bounded = inputs.areBounded();
    for (Partition partition : partitions.values()) {
      for (Arrival arrival : partition.arrivals) {
        Map.Entry<Long, Long> read = partition.readByTick.ceilingEntry(arrival.position);
        // The job reads all files, and so all of a backfill, before it closes a window.
        if (allRead || partition.isFile() || (read != null && bounded)) {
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
        .forEach(
            each ->
                highestOffsets.put(
                    SideRecords.place(each.input.definition(), each.placePrefix),
                    each.highestOffsetRead));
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
