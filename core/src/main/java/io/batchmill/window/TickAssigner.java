package io.batchmill.window;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * Assigns ticks to the rows of one partition. It uses only that partition's highest time, so the
 * result is the same however fast the other partitions are read.
 */
public final class TickAssigner implements WireWritable {
  private static final long NONE = Long.MIN_VALUE;

  private long highestTime = NONE;
  private long highestTick = NONE;
  private long minTick = NONE;

  public long tick(Windows windows, long outOfOrder, long time) {
    // Windows.start costs a division, so it is called once, on the later of the two times.
    return Math.max(
        minTick,
        windows.start(highestTime == NONE ? time : Math.max(time, highestTime - outOfOrder)));
  }

  /** No later row of the partition gets an earlier tick. */
  public long firstOpenTick(Windows windows, long outOfOrder) {
    return highestTime == NONE
        ? minTick
        : Math.max(minTick, windows.start(highestTime - outOfOrder));
  }

  /** Records the time and the tick of an accepted row. */
  public void observe(long time, long tick) {
    highestTime = Math.max(highestTime, time);
    highestTick = Math.max(highestTick, tick);
  }

  /** Records the tick of a row of an input that may come in any order, and so holds all open. */
  public void observeTick(long tick) {
    highestTick = Math.max(highestTick, tick);
  }

  /**
   * Makes this the earliest tick that a row can get. It has an effect only if the ticks before it
   * were closed while the partition was idle.
   */
  public void raiseMinTick(long tick) {
    minTick = Math.max(minTick, tick);
  }

  /** {@code Long.MIN_VALUE} before the first row. */
  public long highestTime() {
    return highestTime;
  }

  public long minTick() {
    return minTick;
  }

  /** {@code Long.MIN_VALUE} before the first row. */
  public long highestTick() {
    return highestTick;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(highestTime).putLong(highestTick).putLong(minTick);
  }

  public static TickAssigner read(WireReader in) {
    TickAssigner assigner = new TickAssigner();
    assigner.observe(in.getLong(), in.getLong());
    assigner.raiseMinTick(in.getLong());
    return assigner;
  }
}
