package io.batchmill.adjacency;

import io.batchmill.window.Windows;
import java.io.Serializable;
import java.util.Set;

/**
 * Says how one copy of the graph applies its updates, and which edge fields it stores.
 *
 * @param retention how long an edge is kept, in milliseconds, or {@link #FOREVER}
 * @param softDeletes whether a deleted edge stays until the end of the window, marked with the time
 *     of its delete, so that earlier targets can still see it
 * @param storedFields the fields that are stored; the others read as 0
 */
public record AdjacencySettings(
    Windows windows,
    Duplicates duplicates,
    long retention,
    boolean softDeletes,
    Set<EdgeField> storedFields)
    implements Serializable {
  public static final long FOREVER = -1;

  /** What an add does to existing edges with the same relation, source and destination. */
  public enum Duplicates {
    KEEP,
    LAST,
    SUM
  }
}
