package io.batchmill.counts;

import java.util.Locale;
import java.util.function.ToLongFunction;

/** What a text feed counts for each source of its {@code mix}. Checkpoints store the names. */
public enum SourceCount {
  /** The training tokens that came in. */
  RECEIVED_TOKENS,
  /** The training tokens that went on to be batched. */
  TOKENS,
  /** The sentences that were left out. */
  THINNED,
  /** The copies of sentences beyond the first. */
  REPEATED;

  /** The count's name in the summary. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The count's name within a {@link Counts}. */
  public String of(String source) {
    return Counts.INTERNAL + "mix/" + key() + "/" + source;
  }

  /** How often the average token of a source was used; 0 if it had none. */
  public static double passes(String source, ToLongFunction<String> counts) {
    return (double) counts.applyAsLong(TOKENS.of(source))
        / Math.max(1, counts.applyAsLong(RECEIVED_TOKENS.of(source)));
  }
}
