package io.batchmill.labelled;

import java.io.Serializable;

/**
 * The settings of a labelled feed.
 *
 * @param clip the most samples in a window
 * @param featureCount the features that every sample has, or {@link #DISCOVERED}
 * @param splitMemory the milliseconds for which an unseen id or group keeps its split, or {@link
 *     #FOREVER}
 */
public record LabelledSettings(
    LabelFilter filter,
    LabelEncoding encoding,
    long clip,
    Balance balance,
    int featureCount,
    long splitMemory)
    implements Serializable {
  static final int DISCOVERED = -1;
  static final long FOREVER = Long.MAX_VALUE;
  static final int MAX_SPLITS = 1 << SplitMemory.SPLIT_BITS;
}
