package io.batchmill.feed;

import io.batchmill.input.TimestampUnit;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.random.Seeds;
import io.batchmill.window.Windows;
import java.io.Serializable;

/** The settings that every kind of feed has. */
public record FeedSettings(
    String name,
    long seed,
    KernelChoice kernels,
    Windows windows,
    TimestampUnit timeUnit,
    int batchSize,
    boolean shuffle,
    Remainder remainder,
    int epochs,
    Splits splits)
    implements Serializable {
  /** What becomes of the rows of a group that do not fill a batch. */
  public enum Remainder {
    EMIT,
    DROP,
    CARRY
  }

  public FeedSettings with(Splits other) {
    return new FeedSettings(
        name, seed, kernels, windows, timeUnit, batchSize, shuffle, remainder, epochs, other);
  }

  /** The root of all randomness in one pane. */
  public long paneSeed(long tick) {
    return Seeds.derive(Seeds.derive(seed, name), tick);
  }

  /** Leaves the feed's name out, so that two feeds of the same data agree on its splits. */
  public long splitSeed() {
    return Seeds.derive(seed, "splits");
  }
}
