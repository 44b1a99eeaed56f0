package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.List;

/** Describes a labelled batch by its labels and its first samples. */
final class LabelledView implements BatchView {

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
    Tensor features = batch.tensors().get("x");
    for (int row = 0; row < Math.min(labels.size(), EXAMPLES); row++) {
      String line = "  " + ids.path(row).asText() + ": " + BatchView.label(labels, row, dictionary);
      lines.add(
          features == null || features.size() == 0
              ? line
              : line + " " + BatchView.row(features, row));
    }
    return lines;
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("sample", labels.size());
    totals.countLabels(labels);
  }
}
