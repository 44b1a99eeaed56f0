package io.batchmill.formats.parser;

import io.batchmill.input.Rejection;
import java.util.Locale;

/** Limits the values in a list and the cells in a row, as each takes far more heap than bytes. */
public final class ListLimit {
  public static final int MAX_VALUES = 1 << 21;

  private ListLimit() {}

  /** Rejects a list that is too long, calling it by this name. */
  public static void check(String list, long values) throws Rejection {
    if (values > MAX_VALUES) {
      throw new Rejection(
          String.format(Locale.ROOT, "%s is over the limit of %,d values", list, MAX_VALUES));
    }
  }
}
