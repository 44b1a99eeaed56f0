package io.batchmill.benchmarks;

import java.io.IOException;

/** Lets compare.py run the peers between two rounds, so that the machine's drift cancels. */
final class Turns {
  private static final boolean HAS_PEERS = System.getenv("BATCHMILL_TURNS") != null;

  /** The interval of checkpoints. Each pause brings one, so a shorter turn would add work. */
  private static final int TURN_WALL_SECONDS = 2;

  /** This keeps the turns few on a busy machine. */
  private static final int TURN_CPU_SECONDS = 3;

  private static long pausedNanos;
  private static double wallDue = Double.NEGATIVE_INFINITY;
  private static double cpuDue;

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

  /** Passes if a job has run for a whole turn. */
  static void passIfDue() throws IOException {
    if (wallSeconds() >= wallDue && Meter.cpuSeconds() >= cpuDue) {
      pass();
      wallDue = wallSeconds() + TURN_WALL_SECONDS;
      cpuDue = Meter.cpuSeconds() + TURN_CPU_SECONDS;
    }
  }

  /** A wall clock that stands still during the peers' turns. */
  static double wallSeconds() {
    return (System.nanoTime() - pausedNanos) / 1e9;
  }
}
