package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.List;

/** Describes a labelled batch by its labels and its first samples. */
final class LabelledView implements BatchView {
  private static final int FEATURES_SHOWN = 6;

  private final Safetensors batch;
  private final Tensor labels;

  LabelledView(Safetensors batch) {
    this.batch = batch;
    this.labels = batch.tensor("y");
  }

  @Override
  public List<String> lines(DictionaryKeys dictionary) {
    SplitTotals own = new SplitTotals();
    addTo(own);
    List<String> lines = new ArrayList<>();
    lines.add(ReportText.count(labels.size(), "sample") + ": " + own.describeLabels(dictionary));
    JsonNode ids = BatchView.json(batch, "ids");
    float[] features = batch.tensors().containsKey("x") ? batch.tensor("x").floats() : new float[0];
    for (int row = 0; row < Math.min(labels.size(), EXAMPLES); row++) {
      String label =
          labels.type().isInteger()
              ? dictionary.name("label", labels.integer(row))
              : Float.toString(labels.floats()[row]);
      String line = "  " + ids.path(row).asText() + ": " + label;
      int width = features.length / labels.size();
      int first = row * width;
      String values = ReportText.some(width, FEATURES_SHOWN, ", ", i -> "" + features[first + i]);
      lines.add(width == 0 ? line : line + " [" + values + "]");
    }
    return lines;
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("sample", labels.size());
    totals.countLabels(labels);
  }
}
