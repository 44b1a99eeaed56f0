package io.batchmill.text;

import io.batchmill.columnar.ListColumn;
import java.util.Arrays;

/**
 * The form in which rows store their labels. Nearly every label is either ignored or the token
 * itself, so a code takes one byte, and does not change when the dictionary numbers the token. A
 * row without codes is trained on in full.
 */
final class LabelCodes {
  static final long IGNORED = 0;
  static final long OWN_TOKEN = 1;
  private static final long FIRST_OTHER = 2;

  private LabelCodes() {}

  /** Any negative label is ignored. */
  static long of(long label, long token) {
    return label < 0 ? IGNORED : label == token ? OWN_TOKEN : label + FIRST_OTHER;
  }

  /** The codes of a sentence that is trained on from this token to its end. */
  static long[] from(int first, int length) {
    long[] codes = new long[length];
    Arrays.fill(codes, first, length, OWN_TOKEN);
    return codes;
  }

  /** Returns one code for each of the sentences' tokens. */
  static long[] ofAllTokens(ListColumn sentences, ListColumn stored) {
    long[] codes = from(0, sentences.values().size());
    for (int row = 0; row < stored.rows(); row++) {
      for (int i = 0; i < stored.length(row); i++) {
        codes[sentences.starts()[row] + i] = stored.values().get(stored.starts()[row] + i);
      }
    }
    return codes;
  }

  static long label(long code, long token, int ignoreLabel) {
    return code == IGNORED ? ignoreLabel : code == OWN_TOKEN ? token : code - FIRST_OTHER;
  }
}
