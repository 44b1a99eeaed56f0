package io.batchmill.labelled;

import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import java.util.stream.IntStream;

/** Chooses among samples, either at random from a seed or by taking the first ones. */
record SampleChooser(boolean random, long seed) {
  static final SampleChooser IN_ORDER = new SampleChooser(false, 0);

  /** Returns a chooser whose randomness is independent of that for other purposes. */
  SampleChooser derive(String purpose) {
    return new SampleChooser(random, Seeds.derive(seed, purpose));
  }

  SampleChooser derive(int part) {
    return new SampleChooser(random, Seeds.derive(seed, part));
  }

  /** At most {@code limit} distinct numbers below {@code size}, in the order drawn. */
  IntStream take(int limit, int size) {
    IntStream first = IntStream.range(0, Math.min(limit, size));
    return random ? first.map(i -> Permutation.at(seed, size, i)) : first;
  }

  /** The numbers that {@link #take} gives, in ascending order. */
  int[] clip(int limit, int size) {
    return limit >= size
        ? IntStream.range(0, size).toArray()
        : take(limit, size).sorted().toArray();
  }
}
