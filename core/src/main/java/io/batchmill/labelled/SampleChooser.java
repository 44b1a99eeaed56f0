package io.batchmill.labelled;

import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import java.util.stream.IntStream;

/** Chooses among samples: at random by a key, or else the first ones. */
record SampleChooser(boolean random, long key) {
  static final SampleChooser IN_ORDER = new SampleChooser(false, 0);

  /** An independent draw for one purpose. */
  SampleChooser of(String purpose) {
    return new SampleChooser(random, Seeds.derive(key, purpose));
  }

  SampleChooser of(int part) {
    return new SampleChooser(random, Seeds.derive(key, part));
  }

  /** At most {@code most} distinct numbers below {@code size}, in the order drawn. */
  IntStream take(int most, int size) {
    IntStream first = IntStream.range(0, Math.min(most, size));
    return random ? first.map(i -> Permutation.at(key, size, i)) : first;
  }

  /** The same numbers, ascending. */
  int[] clip(int most, int size) {
    return most >= size ? IntStream.range(0, size).toArray() : take(most, size).sorted().toArray();
  }
}
