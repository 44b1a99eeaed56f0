package io.batchmill.cli.check;

import io.batchmill.cli.report.ReportText;
import io.batchmill.feed.Feed;
import io.batchmill.graph.GraphFeed;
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
 * @param rows how many targets, sentences or samples it holds
 * @param assumptions what the estimate rests on, in words
 */
record BatchSize(double bytes, double rows, String assumptions) {
  static final int HEADER_BYTES = 600;

  /** The estimate assumes that ids need 32 bits. */
  static final int ID_BYTES = 4;

  static BatchSize estimate(Feed feed, List<InputCheck> inputs) {
    InputCheck input = inputs.get(0);
    int rows = feed.settings().batchSize();
    if (feed instanceof GraphFeed graph) {
      return new GraphBatchSize(graph, inputs).estimate();
    } else if (feed instanceof TextFeed text) {
      return ofText(text.text(), rows, input.sizes);
    }
    return new BatchSize(
        HEADER_BYTES + rows * input.sizes.getAverage(),
        rows,
        input.sizes.getCount() == 0
            ? "without its samples, as there is none to measure"
            : "for " + ReportText.count(rows, "sample") + " like the first");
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
        text.sharesRows()
            ? (double) rows * width / Math.max(1, lengths.getAverage())
            : Math.max(1, rows),
        "for " + ReportText.count(rows, "row") + " of " + ReportText.count(width, "token"));
  }

  String describe() {
    return (bytes < 1e6
            ? String.format(Locale.ROOT, "about %.1f kB ", bytes / 1e3)
            : String.format(Locale.ROOT, "about %,.1f MB ", bytes / 1e6))
        + assumptions;
  }
}
