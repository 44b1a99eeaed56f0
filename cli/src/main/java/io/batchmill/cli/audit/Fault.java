package io.batchmill.cli.audit;

/** Something in an output that the job must not have written. */
final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Completes "feed F, ". */
  Fault(String where, String what) {
    super(where + ": " + what);
  }
}
