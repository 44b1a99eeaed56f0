package io.batchmill.feed;

import io.batchmill.random.Seeds;
import java.io.Serializable;
import java.util.List;

/**
 * The named parts that a feed's data is divided into.
 *
 * @param shares one for each name, adding up to 1
 */
public record Splits(List<String> names, List<Double> shares) implements Serializable {
  public static final String TRAIN = "train";
  static final Splits ALL_TRAIN = new Splits(List.of(TRAIN), List.of(1.0));

  /** The index of the split that a random key falls into. */
  public int of(long key) {
    double remaining = Seeds.fraction(key);
    int last = 0;
    for (int split = 0; split < shares.size() && remaining > 0; split++) {
      last = shares.get(split) > 0 ? split : last;
      remaining -= shares.get(split);
    }
    return last;
  }

  /** The index of the training split, or -1. */
  public int train() {
    return names.indexOf(TRAIN);
  }
}
