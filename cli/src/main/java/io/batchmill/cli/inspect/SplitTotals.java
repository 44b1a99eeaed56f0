package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Keeps totals over the batches of one split. */
public final class SplitTotals {
  private final Map<String, Long> counts = new LinkedHashMap<>();
  private final Map<String, Long> relations = new TreeMap<>();
  private final Map<Long, Long> labels = new TreeMap<>();
  private final DoubleSummaryStatistics numberLabels = new DoubleSummaryStatistics();
  private long batches;
  private long bytes;
  private long padding;
  private long cells;
  private long nodesWithFeatures;
  private long nodesOfTypesWithFeatures;

  /** Counts a batch and returns it parsed. */
  public Safetensors add(byte[] document) {
    Safetensors batch = Safetensors.parse(document);
    BatchView.of(batch).addTo(this);
    batches++;
    bytes += document.length;
    return batch;
  }

  public long batches() {
    return batches;
  }

  /** A line of sums, then one for the relations or labels if there are any. */
  public String describe(DictionaryKeys dictionary) {
    StringJoiner sums = new StringJoiner(", ");
    sums.add(ReportText.number(batches) + (batches == 1 ? " batch" : " batches"));
    sums.add(ReportText.count(bytes, "byte"));
    counts.forEach((noun, count) -> sums.add(ReportText.count(count, noun)));
    if (cells > 0) {
      sums.add(ReportText.share(padding, cells) + " padding");
    }
    if (nodesOfTypesWithFeatures > 0) {
      sums.add(
          "features for "
              + ReportText.share(nodesWithFeatures, nodesOfTypesWithFeatures)
              + " of the nodes");
    }
    List<String> lines = new ArrayList<>(List.of(sums.toString()));
    if (relations.size() > 1) {
      lines.add("relations: " + ReportText.ratios(relations, name -> name));
    }
    if (!labels.isEmpty() || numberLabels.getCount() > 0) {
      lines.add((labels.isEmpty() ? "labels: " : "classes: ") + describeLabels(dictionary));
    }
    return ReportText.printable(lines);
  }

  String describeLabels(DictionaryKeys dictionary) {
    return numberLabels.getCount() == 0
        ? ReportText.ratios(labels, label -> dictionary.name("label", label))
        : String.format(
            Locale.ROOT,
            "from %s to %s, mean %.4g",
            (float) numberLabels.getMin(),
            (float) numberLabels.getMax(),
            numberLabels.getAverage());
  }

  void count(String noun, long count) {
    counts.merge(noun, count, Long::sum);
  }

  void countRelation(String relation, long targets) {
    relations.merge(relation, targets, Long::sum);
  }

  void countLabels(Tensor tensor) {
    if (tensor.type().isInteger()) {
      Arrays.stream(tensor.longs()).forEach(label -> labels.merge(label, 1L, Long::sum));
    } else {
      for (float label : tensor.floats()) {
        numberLabels.accept(label);
      }
    }
  }

  void countFeatures(long known, long nodes) {
    nodesWithFeatures += known;
    nodesOfTypesWithFeatures += nodes;
  }

  void countPadding(long padded, long all) {
    padding += padded;
    cells += all;
  }
}
