package io.batchmill.text;

import java.io.Serializable;
import java.util.Arrays;

/**
 * Says how wide and how large the batches of a text feed are.
 *
 * @param buckets widths, ascending; none if a batch is as wide as its longest sentence
 * @param packed whether a row holds several sentences; there is one bucket then
 * @param maxLength the most tokens of one sentence in a row
 * @param maxTokens the most that rows times width may be; 0 to go by the batch size
 */
public record BatchShape(int[] buckets, boolean packed, int maxLength, int maxTokens)
    implements Serializable {
  public int widest() {
    return isAutomatic() ? maxLength : buckets[buckets.length - 1];
  }

  boolean isAutomatic() {
    return buckets.length == 0;
  }

  /** The index of the narrowest bucket that holds a sentence; 0 with automatic buckets. */
  int bucket(int length) {
    int found = Arrays.binarySearch(buckets, length);
    return found >= 0 ? found : -found - 1;
  }

  int width(int longest) {
    return isAutomatic() ? longest : buckets[bucket(longest)];
  }
}
