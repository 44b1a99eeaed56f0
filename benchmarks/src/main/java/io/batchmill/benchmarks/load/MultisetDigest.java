package io.batchmill.benchmarks.load;

import io.batchmill.random.Seeds;

/** Hashes a multiset of numbers in constant space, so that input and output can be compared. */
final class MultisetDigest {
  private long count;
  private long sum;

  void add(long value) {
    count++;
    sum += Seeds.scramble(value);
  }

  long count() {
    return count;
  }

  boolean matches(MultisetDigest other) {
    return count == other.count && sum == other.sum;
  }
}
