package io.batchmill.counts;

/**
 * Names the internal counts from which a feed's warnings are derived. Checkpoints store these
 * names.
 */
public final class DiagnosticCounts {
  /**
   * Accepted rows. Unlike {@link Counts#ACCEPTED}, it leaves out the rows of a restored state that
   * is older than these counts.
   */
  public static final String ROWS = Counts.INTERNAL + "rows";

  public static final String UNTIMED = Counts.INTERNAL + "untimed";
  public static final String EPOCH_SECONDS = Counts.INTERNAL + "epoch_seconds";
  public static final String SERIAL_DATES = Counts.INTERNAL + "serial_dates";
  public static final String COMPACT_DATES = Counts.INTERNAL + "compact_dates";
  public static final String ONE_TOKEN = Counts.INTERNAL + "one_token";

  /** Edges and separate targets by whether they name a relation, where relations are discovered. */
  public static final String NAMED_EDGES = Counts.INTERNAL + "named_edges";

  public static final String UNNAMED_EDGES = Counts.INTERNAL + "unnamed_edges";
  public static final String UNNAMED_TARGETS = Counts.INTERNAL + "unnamed_targets";

  public static final String WANTED_NEGATIVES = Counts.INTERNAL + "wanted_negatives";

  private DiagnosticCounts() {}

  /** Names a count of rows that each of a feed's inputs has, by the index of the input. */
  public static String ofInput(String count, int input) {
    return input == 0 ? count : count + "@" + input;
  }

  public static String rowsOf(String split) {
    return Counts.INTERNAL + "rows/" + split;
  }

  public static String batchesOf(String split) {
    return Counts.INTERNAL + "batches/" + split;
  }

  /** Hops count from 0. */
  public static String batchesOfHop(int hop) {
    return Counts.INTERNAL + "hop_batches/" + hop;
  }

  public static String edgesOfHop(int hop) {
    return Counts.INTERNAL + "hop_edges/" + hop;
  }
}
