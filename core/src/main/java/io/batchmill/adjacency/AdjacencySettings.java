package io.batchmill.adjacency;

import io.batchmill.window.Windows;
import java.io.Serializable;
import java.util.Set;

/**
 * How one copy of the graph treats its updates.
 *
 * @param retention in milliseconds; {@link #FOREVER} keeps every edge
 * @param timedDeletes whether a deleted edge lingers to the end of the window, with the time of its
 *     delete
 * @param kept the fields that are stored; the others read as 0
 */
public record AdjacencySettings(
    Windows windows,
    Duplicates duplicates,
    long retention,
    boolean timedDeletes,
    Set<EdgeField> kept)
    implements Serializable {
  public static final long FOREVER = -1;

  /** What an add does to the edges with the same relation and ends. */
  public enum Duplicates {
    KEEP,
    LAST,
    SUM
  }
}
