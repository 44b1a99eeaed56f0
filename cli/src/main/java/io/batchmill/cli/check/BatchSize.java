package io.batchmill.cli.check;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.cli.report.ReportText;
import io.batchmill.feed.Feed;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.text.BatchShape;
import io.batchmill.text.TextFeed;
import io.batchmill.text.TextSettings;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;

/**
 * An estimate of the bytes of a full batch.
 *
 * @param assumptions what the estimate rests on, in words
 */
record BatchSize(double bytes, String assumptions) {
  private static final int HEADER_BYTES = 600;

  /** The estimate assumes that ids need 32 bits. */
  private static final int ID_BYTES = 4;

  /** The edges assumed for a fanout of -1, since the graph's degrees are unknown. */
  private static final int ASSUMED_DEGREE = 20;

  static BatchSize estimate(Feed feed, InputCheck input) {
    int rows = feed.settings().batchSize();
    if (feed instanceof GraphFeed graph) {
      return ofGraph(graph.graph(), rows);
    } else if (feed instanceof TextFeed text) {
      return ofText(text.text(), rows, input.sizes);
    }
    return new BatchSize(
        HEADER_BYTES + rows * input.sizes.getAverage(),
        input.sizes.getCount() == 0
            ? "without its samples, as there is none to measure"
            : "for " + ReportText.count(rows, "sample") + " like the first");
  }

  private static BatchSize ofGraph(GraphSettings graph, int targets) {
    double pairs = targets * (1.0 + graph.negatives());
    double frontier = graph.isTemporal() ? 2 * pairs : targets + pairs;
    double nodes = frontier;
    double edges = 0;
    boolean takesAll = false;
    for (int hop = 0; hop < graph.fanouts().hops(); hop++) {
      double fanout = 0;
      for (List<Integer> ofRelation : graph.fanouts().lists()) {
        takesAll |= ofRelation.get(hop) == Fanouts.ALL;
        fanout += ofRelation.get(hop) == Fanouts.ALL ? ASSUMED_DEGREE : ofRelation.get(hop);
      }
      frontier *= fanout;
      edges += frontier;
      nodes += frontier;
    }
    int position = nodes <= Short.MAX_VALUE ? 2 : 4;
    int perNode =
        ID_BYTES
            + (graph.schema().nodeTypes().size() > 1 ? 1 : 0)
            + (graph.isTemporal() ? position : 0);
    int perEdge =
        2 * position
            + (graph.schema().declared().size() > 1 ? 1 : 0)
            + graph.edgeFields().stream()
                .mapToInt(field -> field == EdgeField.WEIGHT ? Float.BYTES : Long.BYTES)
                .sum();
    int perPair = 2 * position + Float.BYTES + (graph.isTemporal() ? Long.BYTES : 0);
    return new BatchSize(
        HEADER_BYTES + nodes * perNode + edges * perEdge + pairs * perPair,
        "for "
            + ReportText.count((long) nodes, "node")
            + " and "
            + ReportText.count((long) edges, "edge")
            + ", if no node repeats and each "
            + (takesAll
                ? "has " + ASSUMED_DEGREE + " neighbours; a hub makes it far larger"
                : "fills its fanout"));
  }

  private static BatchSize ofText(TextSettings text, int batchSize, IntSummaryStatistics lengths) {
    BatchShape shape = text.shape();
    boolean flat = text.layout() == TextSettings.Layout.FLAT;
    int length =
        lengths.getCount() == 0
            ? shape.maxLength()
            : Math.max(1, Math.min(shape.maxLength(), lengths.getMax()));
    int width =
        flat
            ? shape.maxTokens()
            : Arrays.stream(shape.buckets())
                .filter(bucket -> bucket >= length)
                .findFirst()
                .orElse(length);
    int rows = shape.maxTokens() > 0 ? shape.maxTokens() / width : batchSize;
    int perCell = 2 * ID_BYTES + 1 + (text.sharesRows() ? 2 : 0);
    return new BatchSize(
        HEADER_BYTES + (double) rows * width * perCell,
        "for " + ReportText.count(rows, "row") + " of " + ReportText.count(width, "token"));
  }

  String describe() {
    return (bytes < 1e6
            ? String.format(Locale.ROOT, "about %.1f kB ", bytes / 1e3)
            : String.format(Locale.ROOT, "about %,.1f MB ", bytes / 1e6))
        + assumptions;
  }
}
