package io.batchmill.cli.audit.model;

/**
 * The range of ticks in which an accepted record entered its feed. The input gives the earliest.
 * Idleness may have moved the record, or the job may not have read it, so only the output can give
 * the latest.
 */
public final class Arrival {
  public static final long NEVER = Long.MAX_VALUE;

  /** The index of its input. */
  public final int input;

  public final long position;
  public final long time;
  public final long earliestTick;
  long latestTick = NEVER;

  /** Its place is this prefix, such as "edges/0@", and then its offset or line number. */
  private final String placePrefix;

  final long offset;

  Arrival(int input, String placePrefix, long offset, long position, long time, long earliestTick) {
    this.input = input;
    this.placePrefix = placePrefix;
    this.offset = offset;
    this.position = position;
    this.time = time;
    this.earliestTick = earliestTick;
  }

  /**
   * Valid after {@link Timeline#setLatestTicks}; {@link #NEVER} if the job may not have read it.
   */
  public long latestTick() {
    return latestTick;
  }

  public boolean isCertain() {
    return earliestTick == latestTick;
  }

  /** Tells its Kafka partition or file from all others of the feed's inputs. */
  public long partition() {
    return Timeline.partitionOf(position);
  }

  /** Where a person can find the record. */
  public String place() {
    return placePrefix + offset;
  }
}
