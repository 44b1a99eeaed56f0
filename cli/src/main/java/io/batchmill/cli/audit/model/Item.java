package io.batchmill.cli.audit.model;

/** One target, sentence or sample of the input. */
public final class Item {
  public final Arrival arrival;

  /** Items share a batch only within a group, which is a relation or a length bucket. */
  public final int group;

  /** Whether its record puts it into another split than training. */
  public final boolean isHeldOut;

  boolean batched;

  Item(Arrival arrival, int group, boolean isHeldOut) {
    this.isHeldOut = isHeldOut;
    this.arrival = arrival;
    this.group = group;
  }

  /** Whether a row of some batch has been matched with it. */
  public boolean isBatched() {
    return batched;
  }
}
