package io.batchmill.window;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * Gives the rows of one partition their ticks. It goes by the partition's own highest time, so the
 * outcome is the same however fast the other partitions are read.
 */
public final class TickAssigner implements WireWritable {
  private static final long NONE = Long.MIN_VALUE;

  private long highestTime = NONE;
  private long highestTick = NONE;
  private long floor = NONE;

  public long tick(Windows windows, long outOfOrder, long time) {
    // Each start costs a division, so this takes the start of the later time, not the later start.
    return Math.max(
        floor,
        windows.start(highestTime == NONE ? time : Math.max(time, highestTime - outOfOrder)));
  }

  /** No later row of the partition gets an earlier tick. */
  public long firstOpenTick(Windows windows, long outOfOrder) {
    return highestTime == NONE ? floor : Math.max(floor, windows.start(highestTime - outOfOrder));
  }

  /** Takes note of an accepted row. */
  public void observe(long time, long tick) {
    highestTime = Math.max(highestTime, time);
    highestTick = Math.max(highestTick, tick);
  }

  /** Closes the ticks before this one, which matters only where the partition was idle. */
  public void raiseFloor(long tick) {
    floor = Math.max(floor, tick);
  }

  /** {@code Long.MIN_VALUE} before the first row. */
  public long highestTime() {
    return highestTime;
  }

  public long floor() {
    return floor;
  }

  /** {@code Long.MIN_VALUE} before the first row. */
  public long highestTick() {
    return highestTick;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(highestTime).putLong(highestTick).putLong(floor);
  }

  public static TickAssigner read(WireReader in) {
    TickAssigner clock = new TickAssigner();
    clock.observe(in.getLong(), in.getLong());
    clock.raiseFloor(in.getLong());
    return clock;
  }
}
