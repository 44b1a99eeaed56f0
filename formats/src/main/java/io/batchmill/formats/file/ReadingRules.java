package io.batchmill.formats.file;

import org.jspecify.annotations.Nullable;

/**
 * The rules that pick a file's or a table topic's rows and columns. A partition keeps those that it
 * began with, because others would change the meaning of what is already in the feed's state.
 */
public enum ReadingRules {
  /** Those of state that names none. */
  V1,

  /**
   * Adds index columns, the usual names of an edge's ends, lists that end a row, Matrix Market and
   * leading % comments. Refuses binary files and a mix of formats.
   */
  V2;

  public static final ReadingRules LATEST = V2;

  /** Takes the name that was stored, if any. */
  public static ReadingRules stored(@Nullable String name) {
    return name == null || name.isEmpty() ? V1 : valueOf(name);
  }
}
