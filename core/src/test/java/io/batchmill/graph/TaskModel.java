package io.batchmill.graph;

import io.batchmill.graph.TaskHistory.Kind;
import io.batchmill.graph.TaskHistory.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what the batches of one tick must show, by replaying all rows of a {@link TaskHistory}. */
final class TaskModel {
  private final TaskHistory job;
  private final long tick;
  private final List<Row> arrived;

  TaskModel(TaskHistory job, long tick) {
    this.job = job;
    this.tick = tick;
    this.arrived = job.rows.stream().filter(row -> row.tick() <= tick).toList();
  }

  private static long start(long time) {
    return time - Math.floorMod(time, TaskHistory.WINDOW);
  }

  static String splitOf(TaskHistory job, Row target) {
    return switch (job.splitBy) {
      case "list" -> target.split();
      case "time" -> target.moment() >= 150 ? "val" : "train";
      default -> "train";
    };
  }

  static boolean isTarget(TaskHistory job, Row row) {
    if (row.kind() != (job.separate ? Kind.TARGET : Kind.ADD) || row.relation().equals("tag")) {
      return false;
    }
    boolean knownTooLate = job.splitBy.equals("time") && row.moment() < 150 && row.time() >= 150;
    return !knownTooLate && (row.asOf() == null || row.asOf() >= start(row.tick()) - job.history);
  }

  private List<Row> visibleRows() {
    return job.visibility.equals("before-window") ? beforeWindow() : arrived;
  }

  private List<Row> beforeWindow() {
    return arrived.stream().filter(row -> row.tick() < start(tick)).toList();
  }

  private boolean joins(Row row, long src, long dst) {
    return (row.src() == src && row.dst() == dst)
        || (job.undirected && row.src() == dst && row.dst() == src);
  }

  private static boolean hasEnds(Row row, long one, long other) {
    return (row.src() == one && row.dst() == other) || (row.src() == other && row.dst() == one);
  }

  /** The adds among some rows that are before a time and were not deleted or expired by then. */
  private List<Row> edges(List<Row> rows, long time, long windowStart) {
    List<Row> edges = new ArrayList<>();
    for (Row row : rows) {
      if (row.kind() == Kind.ADD
          && row.time() < time
          && (row.relation().equals("tag") || row.time() + job.retention >= windowStart)) {
        edges.add(row);
      } else if (row.kind() == Kind.DELETE && row.time() < time) {
        edges.removeIf(
            add ->
                add.relation().equals(row.relation())
                    && joins(add, row.src(), row.dst())
                    && (row.id() == null || row.id().equals(add.id())));
      }
    }
    return edges;
  }

  private boolean isHeldOutAdd(Row add) {
    return job.splitBy.equals("list")
        && !job.separate
        && !add.relation().equals("tag")
        && add.split().equals("val");
  }

  /** Takes the rows that have come. */
  private boolean isHeldOut(Row add, List<Row> rows) {
    return isHeldOutAdd(add)
        || (job.splitBy.equals("list")
            && job.task.equals("link")
            && !add.relation().equals("tag")
            && rows.stream()
                .anyMatch(
                    row ->
                        isTarget(job, row)
                            && row.split().equals("val")
                            && hasEnds(row, add.src(), add.dst())));
  }

  /** The graph that a target at this moment may see, before exclusion. */
  List<Row> graphAt(long moment) {
    List<Row> edges =
        job.isTemporal()
            ? edges(arrived, moment, start(moment))
            : edges(visibleRows(), Long.MAX_VALUE, start(tick));
    edges.removeIf(edge -> isHeldOut(edge, arrived) || edge.time() < moment - job.lookBack);
    return edges;
  }

  /** Whether a pair of a target, which may be one of its negatives, hides an edge. */
  boolean hides(Row target, long dst, Row edge) {
    String byDefault =
        job.separate
            ? (target.asOf() == null ? "pair" : "id")
            : job.visibility.equals("window") ? "pair" : "id";
    String exclude =
        job.task.equals("node") || edge.relation().equals("tag")
            ? "none"
            : Objects.requireNonNullElse(job.exclude, byDefault);
    return switch (exclude) {
      case "pair" -> hasEnds(edge, target.src(), dst);
      case "id" -> edge.id().equals(target.id()) && hasEnds(edge, target.src(), target.dst());
      default -> false;
    };
  }

  /** Returns the other end of an edge if that is a neighbour of the node, and else -1. */
  long neighbour(Row edge, long node) {
    boolean mirrored = job.undirected || edge.relation().equals("rates");
    return edge.dst() == node ? edge.src() : mirrored && edge.src() == node ? edge.dst() : -1;
  }

  /** Returns null if the node has no features. */
  float[] features(long node, long moment) {
    Row latest = null;
    for (Row row : visibleRows()) {
      if ((row.kind() == Kind.FEATURES || row.kind() == Kind.CLEAR)
          && row.src() == node
          && (!job.isTemporal() || row.time() < moment)
          && (latest == null || row.time() >= latest.time())) {
        latest = row;
      }
    }
    return latest == null || latest.kind() == Kind.CLEAR ? null : latest.features();
  }

  /**
   * Whether a node's features depend on a delete that retention may have dropped before an older
   * row came.
   */
  boolean mayHaveForgottenDelete(long node) {
    return arrived.stream()
        .anyMatch(
            clear ->
                clear.kind() == Kind.CLEAR
                    && clear.src() == node
                    && arrived.stream()
                        .anyMatch(
                            row ->
                                row.kind() == Kind.FEATURES
                                    && row.src() == node
                                    && row.time() <= clear.time()
                                    && row.tick() > clear.time() + job.retention));
  }

  private boolean isLinkTarget(Row row) {
    return row.kind() == Kind.TARGET && isTarget(job, row) && row.label() == 1;
  }

  /** Whether {@code negative-check} rules a node out for a target. */
  boolean rulesOut(Row target, long node) {
    Stream<Row> links =
        job.sameTime
            ? arrived.stream()
                .filter(
                    row ->
                        (row.kind() == Kind.ADD || isLinkTarget(row))
                            && row.moment() == target.moment())
            : Stream.concat(
                edges(arrived, Long.MAX_VALUE, start(tick)).stream(),
                arrived.stream()
                    .filter(
                        row -> isLinkTarget(row) && row.moment() + job.retention >= start(tick)));
    return node == target.src()
        || (job.separate && node == target.dst())
        || links.anyMatch(
            link -> link.relation().equals(target.relation()) && joins(link, target.src(), node));
  }

  /** The nodes of the type of the destinations that had appeared by a target's moment. */
  Set<Long> appeared(Row target) {
    return arrived.stream()
        .filter(row -> !job.isTemporal() || row.time() <= target.moment())
        .flatMap(
            row ->
                row.kind() == Kind.ADD
                    ? Stream.of(row.src(), row.dst())
                    : row.kind() == Kind.FEATURES ? Stream.of(row.src()) : Stream.empty())
        .filter(node -> node >= 100 == job.twoTypes)
        .collect(Collectors.toSet());
  }

  /** Whether any row that brings a node has come late, which moves its time of appearance. */
  boolean cameLate(long node) {
    return arrived.stream()
        .anyMatch(
            row -> (row.src() == node || row.dst() == node) && row.tick() != start(row.time()));
  }

  /** The nodes that have a degree for {@code negative-strategy: popular}. */
  Set<Long> popular() {
    List<Row> rows = job.visibility.equals("window") ? arrived : beforeWindow();
    return edges(rows, Long.MAX_VALUE, start(tick)).stream()
        .filter(edge -> !isHeldOut(edge, rows) && !edge.relation().equals("tag"))
        .flatMap(edge -> job.undirected ? Stream.of(edge.src(), edge.dst()) : Stream.of(edge.dst()))
        .collect(Collectors.toSet());
  }

  /** The nodes that a target's source was linked to before its moment. */
  Set<Long> linkedEarlier(Row target) {
    return arrived.stream()
        .filter(
            row ->
                row.relation().equals(target.relation())
                    && row.moment() < target.moment()
                    && row.moment() + job.retention >= start(target.moment())
                    && (row.kind() == Kind.ADD || isLinkTarget(row))
                    && !isHeldOut(row, arrived))
        .flatMap(
            row ->
                row.src() == target.src()
                    ? Stream.of(row.dst())
                    : job.undirected && row.dst() == target.src()
                        ? Stream.of(row.src())
                        : Stream.empty())
        .collect(Collectors.toSet());
  }
}
