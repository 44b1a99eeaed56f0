package io.batchmill.cli.audit;

import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToLongFunction;

/**
 * Counts the targets that came late, and so saw an edge that their own window would not have shown.
 * A batch does not say which of a pair's copies it holds, so the count has two bounds.
 */
final class LateTargets {
  /** The lowest and the highest time that the newest of some alike edges can have. */
  private record Timed(GraphBatch.Draw draw, long lowest, long highest) {}

  private final GraphModel model;
  private final Timeline timeline;
  private final boolean possible;
  private long targets;
  private long least;
  private long most;

  LateTargets(GraphModel model, Timeline timeline) {
    this.model = model;
    this.timeline = timeline;
    this.possible = !model.graph.isTemporal() && (timeline.late() > 0 || timeline.doubtful() > 0);
  }

  /** Takes a batch that has passed the {@link LeakCheck}. */
  void count(GraphBatch batch) {
    targets += batch.targets.size();
    if (!possible) {
      return;
    }
    List<LongSummaryStatistics> limits =
        batch.targets.stream()
            .map(
                target ->
                    batch.copies(target).stream()
                        .mapToLong(copy -> firstLaterTime(copy.time, batch.seen.window()))
                        .summaryStatistics())
            .toList();
    if (limits.stream().anyMatch(limit -> limit.getMin() != Arrival.NEVER)) {
      List<Timed> edges = timed(batch);
      long[] lowest = newestSeen(batch, edges, Timed::lowest);
      long[] highest = newestSeen(batch, edges, Timed::highest);
      for (int target = 0; target < limits.size(); target++) {
        int[] ends = batch.ends(target);
        least += Math.max(lowest[ends[0]], lowest[ends[1]]) >= limits.get(target).getMax() ? 1 : 0;
        most += Math.max(highest[ends[0]], highest[ends[1]]) >= limits.get(target).getMin() ? 1 : 0;
      }
    }
  }

  /** The first time that is after a late target, and that its own window would have hidden. */
  private long firstLaterTime(long time, long window) {
    long own = Timeline.windowOf(time, model.rules.window());
    if (own == window) {
      return Arrival.NEVER;
    }
    return model.graph.visibility() == GraphSettings.Visibility.WINDOW
        ? own + model.rules.window()
        : time + 1;
  }

  private List<Timed> timed(GraphBatch batch) {
    List<Timed> edges = new ArrayList<>();
    batch.draws.forEach(
        (draw, count) -> {
          View view = batch.subgraphAt(draw.position()).view();
          long[] times =
              model.history.adds(draw.edge()).stream()
                  .filter(add -> view.hindrance(add.life()) == null)
                  .mapToLong(add -> add.arrival.time)
                  .sorted()
                  .toArray();
          edges.add(new Timed(draw, times[count - 1], times[times.length - 1]));
        });
    return edges;
  }

  /** For each node, the newest time that reaches it in a model with a layer for each hop. */
  private long[] newestSeen(GraphBatch batch, List<Timed> edges, ToLongFunction<Timed> time) {
    long[] newest = new long[batch.nodes.length];
    Arrays.fill(newest, Long.MIN_VALUE);
    for (int hop = 0; hop < model.graph.fanouts().hops(); hop++) {
      long[] before = newest.clone();
      for (Timed edge : edges) {
        int to = edge.draw().position();
        newest[to] =
            Math.max(newest[to], Math.max(time.applyAsLong(edge), before[edge.draw().neighbour()]));
      }
    }
    return newest;
  }

  void report(Findings findings) {
    if (least > 0 || (most > 0 && timeline.late() > 0)) {
      findings.warning(
          (least < most ? "between " + amount(least) + " and " : "")
              + amount(most)
              + " of the targets saw a later edge, because they came late and moved to a later"
              + " window. Publish in order of time, raise out-of-order, or set late: reject");
    } else if (most > 0) {
      findings.notChecked(
          "whether idleness made up to " + amount(most) + " of the targets see a later edge");
    }
  }

  private String amount(long count) {
    return ReportText.number(count) + " (" + ReportText.share(count, targets) + ")";
  }
}
