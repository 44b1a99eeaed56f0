package io.batchmill.cli.audit;

import io.batchmill.cli.report.ReportText;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that graph batches show only edges that they may. */
final class LeakCheck {
  private final GraphModel model;
  private final Timeline timeline;
  private final Ties splits;
  private long edges;

  LeakCheck(GraphModel model, Timeline timeline, Ties splits) {
    this.model = model;
    this.timeline = timeline;
    this.splits = splits;
  }

  void check(GraphBatch batch) {
    batch.draws.forEach(
        (draw, count) -> {
          int node = batch.nodes[draw.position()];
          Optional<String> objection =
              objection(draw.edge(), count, node, batch.subgraphAt(draw.position()));
          if (objection.isPresent()) {
            throw batch.seen.fault(
                "it shows the edge "
                    + model.describe(batch.nodes[draw.neighbour()], node)
                    + ", which "
                    + objection.get());
          }
          edges += count;
        });
  }

  private Optional<String> objection(
      EdgeHistory.Shown edge, int count, int node, GraphBatch.Subgraph subgraph) {
    List<EdgeHistory.Update> adds = model.history.adds(edge);
    if (adds.isEmpty()) {
      return Optional.of("is not in the input");
    } else if (subgraph.exclusion().hidesPair(edge.link())) {
      return Optional.of(
          model.graph.isTemporal()
              ? "joins the ends of its subgraph's pair"
              : "joins the ends of one of its targets");
    }
    return splits
        .heldOutBy(edge.link().ends())
        .map(place -> "is held out, as a target of " + place)
        .or(() -> shortage(edge.link(), adds, count, node, subgraph));
  }

  /** Looks for enough visible copies, from the newest back, since those are the likeliest. */
  private Optional<String> shortage(
      EdgeHistory.Link link,
      List<EdgeHistory.Update> adds,
      int count,
      int node,
      GraphBatch.Subgraph subgraph) {
    View view = subgraph.view();
    int end =
        Search.leading(
            adds,
            add ->
                add.arrival.earliest < view.window()
                    || (add.arrival.earliest <= view.lastTick()
                        && add.arrival.time < view.before()));
    int visible = 0;
    for (int i = end - 1; i >= 0 && visible < count; i--) {
      visible += hindrance(link, adds.get(i), node, subgraph) == null ? 1 : 0;
    }
    if (visible == count) {
      return Optional.empty();
    }
    EdgeHistory.Update newest = adds.get(Math.max(0, end - 1));
    return Optional.of(
        visible > 0
            ? "it may show " + visible + " and not " + count + " times"
            : hindrance(link, newest, node, subgraph)
                + " (added at "
                + timeline.place(newest.arrival)
                + ")");
  }

  private static @Nullable String hindrance(
      EdgeHistory.Link link, EdgeHistory.Update add, int node, GraphBatch.Subgraph subgraph) {
    String absence = subgraph.view().hindrance(add.life());
    if (absence != null) {
      return absence;
    } else if (subgraph.exclusion().allowsId(node, link, add) == Chance.NO) {
      return "is one of its targets, or has the id of one";
    }
    return add.hasWeight == Chance.NO ? "has the weight 0" : null;
  }

  void report(Findings findings) {
    findings.checked(
        "sampled edges: "
            + ReportText.number(edges)
            + ", none excluded, held out, too late, deleted or expired");
  }
}
