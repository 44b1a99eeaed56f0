package io.batchmill.text;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One record's tokens.
 *
 * @param numbered whether the tokens are final ids, and not keys for the dictionary
 * @param labels one of {@link LabelCodes} for each token; null if all tokens are trained on
 * @param closing how many of the last tokens are special ones
 * @param splitHash the hash of the content, which chooses the split
 */
record Sentence(
    int length,
    boolean numbered,
    IntToLongFunction token,
    long @Nullable [] labels,
    int closing,
    LongSupplier splitHash) {
  static final Sentence BLANK = new Sentence(0, true, token -> 0, null, 0, () -> 0);

  /**
   * Cuts the sentence to this length, of which the last {@code keptEnd} tokens are its own last.
   */
  Sentence truncate(int newLength, int keptEnd) {
    int head = newLength - keptEnd;
    int gap = length - newLength;
    long[] kept = null;
    if (labels != null) {
      kept = Arrays.copyOf(labels, newLength);
      System.arraycopy(labels, head + gap, kept, head, keptEnd);
    }
    return new Sentence(
        newLength,
        numbered,
        i -> token.applyAsLong(i < head ? i : i + gap),
        kept,
        keptEnd,
        splitHash);
  }

  /**
   * Whether a piece would teach nothing because of its labels. The first token's label does not
   * count, as no token comes before it.
   */
  boolean isUnlabelled(int from, int to) {
    return labels != null
        && Arrays.stream(labels, from + 1, to).allMatch(code -> code == LabelCodes.IGNORED);
  }
}
