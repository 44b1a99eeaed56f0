package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.cli.report.ReportText;
import java.nio.FloatBuffer;
import java.util.List;

/** Interprets the tensors of one kind of batch, for its description and for the totals. */
interface BatchView {
  /** How many rows, pairs or nodes are shown. */
  int EXAMPLES = 4;

  int FEATURES_SHOWN = 6;

  List<String> lines(DictionaryKeys dictionary);

  void addTo(SplitTotals totals);

  static BatchView of(Safetensors batch) {
    String kind = batch.metadata("kind");
    return switch (kind) {
      case "graph" -> new GraphView(batch);
      case "text" -> new TextView(batch);
      case "labelled" -> new LabelledView(batch);
      default -> throw new IllegalArgumentException("the kind '" + kind + "' is unknown");
    };
  }

  /** The integers of an optional tensor; none if it is absent. */
  static long[] longs(Safetensors batch, String tensor) {
    return batch.tensors().containsKey(tensor) ? batch.tensor(tensor).longs() : new long[0];
  }

  /** A class by its name, or a number. */
  static String label(Tensor labels, int row, DictionaryKeys dictionary) {
    return labels.type().isInteger()
        ? dictionary.name("label", labels.integer(row))
        : Float.toString(labels.floats()[row]);
  }

  /** The first values in a row of a matrix of floats. */
  static String row(Tensor matrix, int row) {
    int width = matrix.shape()[1];
    FloatBuffer values = matrix.data().asFloatBuffer();
    return "["
        + ReportText.some(width, FEATURES_SHOWN, ", ", i -> "" + values.get(row * width + i))
        + "]";
  }

  /** Optional metadata that holds JSON. */
  static JsonNode json(Safetensors batch, String key) {
    return FeedOutput.parseJson(
        batch.metadata().getOrDefault(key, ""),
        e -> new IllegalArgumentException("the metadata '" + key + "' is not JSON", e));
  }
}
