package io.batchmill.formats.file;

import org.jspecify.annotations.Nullable;

/**
 * The version of the rules that find the rows and columns of a file or a table topic. A partition
 * keeps the version that it began with, because newer rules could give the records that are already
 * in the feed's state another meaning.
 */
public enum ReadingRules {
  /** The first version. State that was saved without a version has this one. */
  V1,

  /**
   * Adds index columns, well-known names for src and dst, lists that end a row, Matrix Market and
   * leading % comments. Refuses binary files and a mix of formats.
   */
  V2,

  /** Reads a .mtx file as Matrix Market, with its values and its symmetry, and not as a table. */
  V3;

  public static final ReadingRules LATEST = V3;

  /** Returns the version with this stored name, or the first version if there is no name. */
  public static ReadingRules stored(@Nullable String name) {
    return name == null || name.isEmpty() ? V1 : valueOf(name);
  }
}
