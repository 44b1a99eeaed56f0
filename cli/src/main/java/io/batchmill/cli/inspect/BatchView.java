package io.batchmill.cli.inspect;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import java.util.List;

/** What the tensors of one kind of batch mean. */
interface BatchView {
  /** How many rows, pairs or nodes are spelt out. */
  int EXAMPLES = 4;

  ObjectMapper JSON = new ObjectMapper();

  List<String> lines(DictionaryKeys names);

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

  /** Optional metadata that holds JSON. */
  static JsonNode json(Safetensors batch, String key) {
    try {
      return JSON.readTree(batch.metadata().getOrDefault(key, ""));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("the metadata '" + key + "' is not JSON", e);
    }
  }
}
