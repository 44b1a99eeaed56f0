package io.batchmill.counts;

import org.jspecify.annotations.Nullable;

/**
 * Names the count of one class in one split within a {@link Counts}.
 *
 * @param label {@link #OTHERS} for all the classes that are not counted by name
 */
public record ClassCount(String split, String label) {
  /** Stands for all unnamed classes. It cannot clash with a label, since none is empty. */
  public static final String OTHERS = "";

  private static final int MAX_NAMED_CLASSES = 1000;
  private static final int MAX_LABEL_LENGTH = 200;
  private static final String SEPARATOR = "\0";

  /** Only the first classes are counted by name, which bounds the number of metrics. */
  public static ClassCount of(String split, int labelId, String label) {
    return new ClassCount(
        split, labelId < MAX_NAMED_CLASSES && label.length() <= MAX_LABEL_LENGTH ? label : OTHERS);
  }

  public String name() {
    return SEPARATOR + split + SEPARATOR + label;
  }

  /** The inverse of {@link #name}; null for any other count. */
  public static @Nullable ClassCount parse(String name) {
    if (!name.startsWith(SEPARATOR)) {
      return null;
    }
    int separator = name.indexOf(SEPARATOR, 1);
    return new ClassCount(name.substring(1, separator), name.substring(separator + 1));
  }
}
