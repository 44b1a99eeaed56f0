package io.batchmill.jobs.job;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Spells the targets, sentences or samples of batches in their order, without what was drawn. */
final class BatchRows {
  private BatchRows() {}

  static List<String> of(List<Safetensors> batches) {
    return batches.stream().flatMap(batch -> of(batch).stream()).toList();
  }

  private static List<String> of(Safetensors batch) {
    return switch (batch.metadata("kind")) {
      case "graph" -> targets(batch);
      case "text" -> sentences(batch);
      default -> samples(batch);
    };
  }

  /** As {@code 7>3}, after the relation unless that is the default one. */
  private static List<String> targets(Safetensors batch) {
    String relation = batch.metadata("relation");
    float[] labels = batch.tensor("edge_label").floats();
    long[] nodes = batch.tensor("n_id").longs();
    Tensor ends = batch.tensor("edge_label_index");
    List<String> targets = new ArrayList<>();
    for (int pair = 0; pair < labels.length && labels[pair] == 1; pair++) {
      targets.add(
          (relation.equals("edge") ? "" : relation + ":")
              + nodes[(int) ends.integer(pair)]
              + ">"
              + nodes[(int) ends.integer(labels.length + pair)]);
    }
    return targets;
  }

  /** As token ids, such as {@code 4,2,9}. */
  private static List<String> sentences(Safetensors batch) {
    Tensor ids = batch.tensor("input_ids");
    Tensor mask = batch.tensor("attention_mask");
    Tensor positions = batch.tensors().get("position_ids");
    boolean timeFirst = batch.metadata("layout").equalsIgnoreCase("TN");
    int rows = ids.shape()[timeFirst ? 1 : 0];
    int width = ids.shape()[timeFirst ? 0 : 1];
    List<List<String>> sentences = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      for (int time = 0; time < width; time++) {
        int at = timeFirst ? time * rows + row : row * width + time;
        if (mask.integer(at) == 1) {
          if ((positions == null ? time : positions.integer(at)) == 0) {
            sentences.add(new ArrayList<>());
          }
          sentences.get(sentences.size() - 1).add(ids.text(at));
        }
      }
    }
    return sentences.stream().map(tokens -> String.join(",", tokens)).toList();
  }

  /** As {@code 12:0}: the first feature, by which the tests number samples, and the label's id. */
  private static List<String> samples(Safetensors batch) {
    Tensor features = batch.tensor("x");
    Tensor labels = batch.tensor("y");
    List<String> samples = new ArrayList<>();
    for (int row = 0; row < labels.size(); row++) {
      samples.add(features.text(row * features.shape()[1]) + ":" + labels.text(row));
    }
    return samples;
  }
}
