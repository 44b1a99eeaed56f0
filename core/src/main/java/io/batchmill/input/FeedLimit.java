package io.batchmill.input;

import java.util.Locale;

/**
 * The limits on a feed as a whole. No single record is to blame for exceeding one, so the job fails
 * instead of rejecting a record.
 */
public enum FeedLimit {
  BATCH_EDGES(
      1 << 24, "sampled edges in one batch", "lower fanouts, such as a -1 on a hub, and resume"),
  BATCH_FEATURES(
      1 << 28,
      "feature values in one batch",
      "lower fanouts and resume, or start anew with a lower batch-size or feature-delivery: mirror"),
  ANSWER_BYTES(1 << 26, "bytes in one answer", "ask for fewer nodes, or lower fanouts"),
  RELATIONS(1 << 16, "relations", "check that input.fields.relation names the right field"),
  WINDOW_ROWS(2_000_000_000, "rows in one window", "start anew with a shorter window"),
  CLASSES(1 << 22, "classes", "check that input.fields.label names the right field"),
  DICTIONARY_ENTRIES(1 << 28, "dictionary entries", "divide the input among several feeds"),
  DICTIONARY_BYTES(2_000_000_000, "bytes of dictionary keys", "send shorter keys");

  private final int max;
  private final String what;
  private final String advice;

  FeedLimit(int max, String what, String advice) {
    this.max = max;
    this.what = what;
    this.advice = advice;
  }

  /** Thrown for an exceeded limit. A restart cannot help, as the same input exceeds it again. */
  public static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private Exceeded(String message) {
      super(message);
    }
  }

  public void check(long count) {
    if (count > max) {
      throw new Exceeded(
          String.format(Locale.ROOT, "over the limit of %,d %s; %s", max, what, advice));
    }
  }
}
