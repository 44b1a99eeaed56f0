package io.batchmill.cli.audit.graph;

import static io.batchmill.cli.report.ReportText.format;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.Timeline;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.report.ReportText;
import io.batchmill.graph.GraphSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToLongFunction;

/**
 * Warns of targets that came late, and so saw an edge that their own window would not have shown. A
 * batch does not say which of several equal edges it holds, so the count has two bounds.
 */
final class LateTargetCheck {
  /** The lowest and the highest time that the newest of some equal sampled edges can have. */
  private record TimeRange(GraphBatch.SampledEdge edge, long lowest, long highest) {}

  private final GraphModel model;
  private final Timeline timeline;
  private long targets;
  private long atLeast;
  private long atMost;

  LateTargetCheck(GraphModel model) {
    this.model = model;
    this.timeline = model.timeline;
  }

  void check(GraphBatch graph) {
    targets += graph.targets.size();
    if (model.graph.isTemporal() || (timeline.late() == 0 && timeline.uncertain() == 0)) {
      return;
    }
    List<LongSummaryStatistics> hiddenFrom = new ArrayList<>();
    for (Target target : graph.targets) {
      hiddenFrom.add(
          graph.candidates(target).stream()
              .mapToLong(add -> firstHiddenTime(add.time, graph.batch.window()))
              .summaryStatistics());
    }
    if (hiddenFrom.stream().allMatch(times -> times.getMin() == Arrival.NEVER)) {
      return;
    }
    List<TimeRange> edges = timeRanges(graph);
    long[] lowest = newestTimeSeen(graph, edges, TimeRange::lowest);
    long[] highest = newestTimeSeen(graph, edges, TimeRange::highest);
    for (int i = 0; i < hiddenFrom.size(); i++) {
      int[] ends = graph.positions(i);
      atLeast += Math.max(lowest[ends[0]], lowest[ends[1]]) >= hiddenFrom.get(i).getMax() ? 1 : 0;
      atMost += Math.max(highest[ends[0]], highest[ends[1]]) >= hiddenFrom.get(i).getMin() ? 1 : 0;
    }
  }

  /** The first time after a target's that its own window would have hidden; never, if not late. */
  private long firstHiddenTime(long time, long batchWindow) {
    long ownWindow = timeline.windowOf(time);
    if (ownWindow == batchWindow) {
      return Arrival.NEVER;
    }
    return model.graph.visibility() == GraphSettings.Visibility.WINDOW
        ? model.settings.windows().end(ownWindow)
        : time + 1;
  }

  private List<TimeRange> timeRanges(GraphBatch graph) {
    List<TimeRange> ranges = new ArrayList<>();
    graph.edges.forEach(
        (edge, count) -> {
          long[] times =
              model.history.adds(edge.key()).stream()
                  .filter(add -> graph.visibleAt(edge.position()).mayHave(add.lifetime()))
                  .mapToLong(add -> add.arrival.time)
                  .sorted()
                  .toArray();
          ranges.add(new TimeRange(edge, times[count - 1], times[times.length - 1]));
        });
    return ranges;
  }

  /** For each node, the newest edge time that reaches it in a model with one layer for each hop. */
  private long[] newestTimeSeen(
      GraphBatch graph, List<TimeRange> edges, ToLongFunction<TimeRange> time) {
    long[] newest = new long[graph.nodes.length];
    Arrays.fill(newest, Long.MIN_VALUE);
    for (int hop = 0; hop < model.graph.fanouts().hops(); hop++) {
      long[] before = newest.clone();
      for (TimeRange range : edges) {
        long arriving = Math.max(time.applyAsLong(range), before[range.edge().neighbour()]);
        newest[range.edge().position()] = Math.max(newest[range.edge().position()], arriving);
      }
    }
    return newest;
  }

  void report(Findings findings) {
    if (atLeast > 0 || (atMost > 0 && timeline.late() > 0)) {
      findings.warning(
          "%s of the targets saw a later edge, because they came late and moved to a later window."
              + " Publish in order of time, raise out-of-order, or set late: reject",
          (atLeast < atMost ? "between " + amount(atLeast) + " and " : "") + amount(atMost));
    } else if (atMost > 0) {
      findings.notChecked(
          "whether idleness made up to %s of the targets see a later edge", amount(atMost));
    }
  }

  private String amount(long count) {
    return format("%,d (%s)", count, ReportText.share(count, targets));
  }
}
