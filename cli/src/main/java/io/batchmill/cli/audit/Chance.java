package io.batchmill.cli.audit;

/** An answer that the input and the batches may leave open. */
enum Chance {
  NO,
  MAYBE,
  YES;

  Chance and(Chance other) {
    return compareTo(other) < 0 ? this : other;
  }
}
