package io.batchmill.feed;

import io.batchmill.counts.Counts;
import io.batchmill.input.Warning;
import java.util.function.Supplier;

/**
 * Warns when rows name two splits for what must stay in one, such as a pair of nodes. It remembers
 * a fixed number of one reader's recent keys, so it may miss an overlap that the audit finds.
 */
public final class SplitOverlap {
  private static final int SLOTS = 1 << 18;

  private final Splits splits;
  private final long[] keys;
  private final int[] splitOfKey;
  private boolean isWatching;

  public SplitOverlap(Splits splits) {
    this.splits = splits;
    this.isWatching = splits.areNamedByRows();
    this.keys = new long[isWatching ? SLOTS : 0];
    this.splitOfKey = new int[keys.length];
  }

  /**
   * Notes the split that a row names.
   *
   * @param key a hash of what must stay in one split, or 0 for nothing
   * @param what the same in words
   */
  public void add(long key, int split, Counts counts, Supplier<String> what) {
    if (!isWatching || key == 0) {
      return;
    }
    int slot = Long.hashCode(key) & (SLOTS - 1);
    if (keys[slot] == key && splitOfKey[slot] != split) {
      isWatching = false;
      counts.warn(
          new Warning(
              "split overlap",
              "%s is in both %s and %s, which makes held-out scores too high; name one split for it in the input, and run audit to count all such rows"
                  .formatted(
                      what.get(),
                      splits.names().get(splitOfKey[slot]),
                      splits.names().get(split))));
    }
    keys[slot] = key;
    splitOfKey[slot] = split;
  }
}
