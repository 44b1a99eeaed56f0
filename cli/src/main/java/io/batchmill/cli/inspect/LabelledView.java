package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Describes a labelled batch by its classes and its first samples. */
final class LabelledView implements BatchView {
  private static final int FEATURES_SHOWN = 6;

  private final Safetensors batch;
  private final long[] labels;

  LabelledView(Safetensors batch) {
    this.batch = batch;
    this.labels = batch.tensor("y").longs();
  }

  @Override
  public List<String> lines(DictionaryKeys dictionary) {
    Map<Long, Long> classes = new TreeMap<>();
    Arrays.stream(labels).forEach(label -> classes.merge(label, 1L, Long::sum));
    List<String> lines = new ArrayList<>();
    lines.add(
        ReportText.count(labels.length, "sample")
            + ": "
            + ReportText.ratios(classes, label -> dictionary.name("label", label)));
    JsonNode ids = BatchView.json(batch, "ids");
    float[] features = batch.tensors().containsKey("x") ? batch.tensor("x").floats() : new float[0];
    for (int row = 0; row < Math.min(labels.length, EXAMPLES); row++) {
      String line = "  " + ids.path(row).asText() + ": " + dictionary.name("label", labels[row]);
      int width = features.length / labels.length;
      int first = row * width;
      String values = ReportText.some(width, FEATURES_SHOWN, ", ", i -> "" + features[first + i]);
      lines.add(width == 0 ? line : line + " [" + values + "]");
    }
    return lines;
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("sample", labels.length);
    Arrays.stream(labels).forEach(totals::countLabel);
  }
}
