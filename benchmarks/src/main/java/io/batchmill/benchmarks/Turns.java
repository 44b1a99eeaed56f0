package io.batchmill.benchmarks;

import java.io.IOException;

/** Lets compare.py run the peers between two rounds, so that the machine's drift cancels. */
final class Turns {
  private static final boolean HAS_PEERS = System.getenv("BATCHMILL_TURNS") != null;

  private static long pausedNanos;

  private Turns() {}

  /** Returns when the peers have had their turn. compare.py stops this process meanwhile. */
  static void pass() throws IOException {
    if (HAS_PEERS) {
      long start = System.nanoTime();
      System.out.println("pass");
      if (System.in.read() < 0) {
        throw new IOException("compare.py has ended");
      }
      pausedNanos += System.nanoTime() - start;
    }
  }

  /** A wall clock that stands still during the peers' turns. */
  static double wallSeconds() {
    return (System.nanoTime() - pausedNanos) / 1e9;
  }
}
