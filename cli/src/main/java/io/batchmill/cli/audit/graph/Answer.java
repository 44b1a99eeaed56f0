package io.batchmill.cli.audit.graph;

/** The answer to a question that the input and the batches may leave open. */
enum Answer {
  NO,
  MAYBE,
  YES;

  Answer and(Answer other) {
    return compareTo(other) < 0 ? this : other;
  }
}
