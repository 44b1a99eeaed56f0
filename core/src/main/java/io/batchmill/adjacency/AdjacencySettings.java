package io.batchmill.adjacency;

import io.batchmill.window.Windows;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Says how a {@link GraphStore} applies its updates, and what it keeps.
 *
 * @param order the order of a node's sampled edges, which decides what can be drawn without a scan
 * @param softDeletes whether a deleted edge stays until the end of the window, marked with the time
 *     of its delete, so that reads as of an earlier time still see it
 * @param history how many milliseconds longer than that deleted and expired edges stay
 * @param keepsWindowStart whether a snapshot also has the graph as it was at its window's start
 * @param nodeTypes finds the type of the nodes of an edge set, or is null if the store is not to
 *     keep track of which nodes exist
 * @param storedFields the fields that are stored; the others read as 0
 */
public record AdjacencySettings(
    Windows windows,
    Duplicates duplicates,
    Retention retention,
    EdgeOrder order,
    boolean softDeletes,
    long history,
    boolean keepsWindowStart,
    @Nullable IntUnaryOperator nodeTypes,
    Set<EdgeField> storedFields) {

  /** What an add does to existing edges with the same relation, source and destination. */
  public enum Duplicates {
    KEEP,
    LAST,
    SUM
  }

  /** The settings of a store that keeps one version of the graph, in order of arrival. */
  public static AdjacencySettings plain(
      Windows windows, Duplicates duplicates, Retention retention) {
    return new AdjacencySettings(
        windows,
        duplicates,
        retention,
        EdgeOrder.ARRIVAL,
        false,
        0,
        false,
        null,
        Set.of(EdgeField.values()));
  }

  /** Returns the settings of one edge set. Only edges that are drawn need an order. */
  AdjacencySettings of(EdgeSetRole role) {
    return switch (role) {
      case SAMPLED -> this;
      case NODES, DEGREES -> plain(windows, Duplicates.KEEP, Retention.NONE);
      case HELD_OUT, OUT_EDGES, TARGET_LINKS -> with(EdgeOrder.ARRIVAL);
      case FEATURES -> with(Duplicates.KEEP, FeatureResolver.retention(retention), EdgeOrder.TIME);
      case HELD_OUT_PAIRS -> plain(windows, Duplicates.LAST, Retention.NONE);
      case PAST_LINKS -> with(Duplicates.LAST, retention, EdgeOrder.TIME);
      case SOURCES ->
          plain(windows, Duplicates.LAST, new Retention(List.of(), retention.longest()));
      case COUNTED -> plain(windows, duplicates, retention);
    };
  }

  /** Whether a window's own updates must not be seen all at once. */
  boolean hidesOwnWindow() {
    return softDeletes || keepsWindowStart;
  }

  AdjacencySettings with(EdgeOrder other) {
    return with(duplicates, retention, other);
  }

  private AdjacencySettings with(
      Duplicates otherDuplicates, Retention otherRetention, EdgeOrder otherOrder) {
    return new AdjacencySettings(
        windows,
        otherDuplicates,
        otherRetention,
        otherOrder,
        softDeletes,
        history,
        keepsWindowStart,
        nodeTypes,
        storedFields);
  }
}
