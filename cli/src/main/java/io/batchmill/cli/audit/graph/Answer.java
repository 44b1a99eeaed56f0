package io.batchmill.cli.audit.graph;

/** The answer to a question that the input and the batches may leave open. */
enum Answer {
  NO,
  MAYBE,
  YES;

  static Answer of(boolean surely, boolean maybe) {
    return surely ? YES : maybe ? MAYBE : NO;
  }

  Answer not() {
    return this == MAYBE ? MAYBE : this == YES ? NO : YES;
  }

  Answer or(Answer other) {
    return compareTo(other) > 0 ? this : other;
  }

  Answer and(Answer other) {
    return compareTo(other) < 0 ? this : other;
  }
}
