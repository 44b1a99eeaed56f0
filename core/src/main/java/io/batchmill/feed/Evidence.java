package io.batchmill.feed;

/** Names of the internal counts by which a feed's batches are judged. Checkpoints store them. */
public final class Evidence {
  /** Accepted rows, since the counts below have been kept. */
  public static final String ROWS = Tally.INTERNAL + "rows";

  public static final String UNTIMED = Tally.INTERNAL + "untimed";
  public static final String EPOCH_SECONDS = Tally.INTERNAL + "epoch_seconds";
  public static final String SERIAL_DATES = Tally.INTERNAL + "serial_dates";
  public static final String COMPACT_DATES = Tally.INTERNAL + "compact_dates";
  public static final String ONE_TOKEN = Tally.INTERNAL + "one_token";

  private Evidence() {}

  public static String rowsOf(String split) {
    return Tally.INTERNAL + "rows/" + split;
  }

  public static String batchesOf(String split) {
    return Tally.INTERNAL + "batches/" + split;
  }

  /** Hops count from 0. */
  public static String batchesOfHop(int hop) {
    return Tally.INTERNAL + "hop_batches/" + hop;
  }

  public static String edgesOfHop(int hop) {
    return Tally.INTERNAL + "hop_edges/" + hop;
  }
}
