package io.batchmill.counts;

import org.jspecify.annotations.Nullable;

/**
 * Names the count of one class in one split within a {@link Counts}.
 *
 * @param label {@link #OTHERS} for all the classes that are not counted by name
 */
public record ClassCount(String split, String label) {
  /** No label is empty. */
  public static final String OTHERS = "";

  private static final int MOST_NAMED = 1000;
  private static final int LONGEST_NAMED = 200;
  private static final String MARK = "\0";

  /** Only the first classes count by name, so that the labels cannot swell the metrics. */
  public static ClassCount of(String split, int labelId, String label) {
    return new ClassCount(
        split, labelId < MOST_NAMED && label.length() <= LONGEST_NAMED ? label : OTHERS);
  }

  public String name() {
    return MARK + split + MARK + label;
  }

  /** The inverse of {@link #name}; null for any other count. */
  public static @Nullable ClassCount parse(String name) {
    if (!name.startsWith(MARK)) {
      return null;
    }
    int between = name.indexOf(MARK, 1);
    return new ClassCount(name.substring(1, between), name.substring(between + 1));
  }
}
