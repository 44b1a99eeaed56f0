package io.batchmill.formats.parser;

import io.batchmill.input.Rejection;
import java.util.Locale;

/** Bounds a list's values and a row's cells, which take far more heap than their bytes. */
public final class ListLimit {
  public static final int MOST_VALUES = 1 << 21;

  private ListLimit() {}

  /** Takes the list's name as the reason is to show it. */
  public static void check(String list, long values) throws Rejection {
    if (values > MOST_VALUES) {
      throw new Rejection(
          String.format(Locale.ROOT, "%s is over the limit of %,d values", list, MOST_VALUES));
    }
  }
}
