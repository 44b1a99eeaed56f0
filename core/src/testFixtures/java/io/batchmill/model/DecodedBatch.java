package io.batchmill.model;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.model.ModelGraph.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A graph batch with its numbers turned back into the input's names. */
final class DecodedBatch {
  /** What a batch says about an edge; a field that was not asked for is null. */
  record Edge(Node neighbour, String relation, Long id, Float weight, Long time) {}

  /** A labelled pair; its time is null unless pairs have their own subgraphs. */
  record Pair(Node src, Node dst, Long time) {
    /** What a target has in common with its negatives. */
    Pair withoutDst() {
      return new Pair(src, null, time);
    }
  }

  final Safetensors document;
  final String relation;
  final long tick;
  final List<Node> nodes = new ArrayList<>();
  final long[] subgraphs;
  final List<Pair> targets = new ArrayList<>();
  final List<Pair> negatives = new ArrayList<>();
  final List<List<Pair>> negativesOfTargets = new ArrayList<>();

  /** For each pair, the target that it is or that it was drawn for. */
  final List<Pair> targetOfPair = new ArrayList<>();

  final long[] labelIndex;
  final long[] edgeIndex;
  final List<Edge> edges = new ArrayList<>();

  /** Takes the keys of each space by id. */
  DecodedBatch(Safetensors batch, Map<String, Map<Long, String>> dictionary) {
    document = batch;
    relation = batch.metadata("relation");
    tick = Long.parseLong(batch.metadata("window_start")) + Long.parseLong(batch.metadata("pane"));
    JsonNode sizes = GraphModel.json(batch.metadata("dictionary_sizes"));
    long[] ids = longs("n_id");
    long[] types = longs("node_type");
    JsonNode typeNames = types == null ? null : GraphModel.json(batch.metadata("node_types"));
    for (int i = 0; i < ids.length; i++) {
      String type =
          types == null ? batch.metadata("src_type") : typeNames.get((int) types[i]).asText();
      boolean dense = sizes.has("node:" + type);
      assertThat(!dense || ids[i] < sizes.get("node:" + type).asLong())
          .as("dictionary_sizes covers the nodes")
          .isTrue();
      nodes.add(
          new Node(
              type, dense ? dictionary.get("node:" + type).get(ids[i]) : Long.toString(ids[i])));
    }
    subgraphs = requireNonNullElse(longs("batch"), new long[ids.length]);

    labelIndex = longs("edge_label_index");
    long[] labelTimes = longs("edge_label_time");
    float[] labels = batch.tensor("edge_label").floats();
    assertThat(batch.tensor("edge_label_index").shape()).containsExactly(2, labels.length);
    for (int i = 0; i < labels.length; i++) {
      assertThat(labels[i] == 0 || (labels[i] == 1 && negatives.isEmpty()))
          .as("targets come first")
          .isTrue();
      (labels[i] == 1 ? targets : negatives)
          .add(
              new Pair(
                  nodes.get((int) labelIndex[i]),
                  nodes.get((int) labelIndex[labels.length + i]),
                  labelTimes == null ? null : labelTimes[i]));
    }
    assignNegatives();

    edgeIndex = longs("edge_index");
    long[] relations = longs("edge_type");
    assertThat(relations != null).as("has edge_type").isEqualTo(sizes.get("relation").asInt() > 1);
    long[] edgeIds = longs("e_id");
    long[] times = longs("edge_time");
    float[] weights =
        batch.tensors().containsKey("edge_weight") ? batch.tensor("edge_weight").floats() : null;
    for (int e = 0; e < edgeIndex.length / 2; e++) {
      edges.add(
          new Edge(
              nodes.get((int) edgeIndex[e]),
              dictionary.get("relation").get(relations == null ? 0 : relations[e]),
              edgeIds == null ? null : edgeIds[e],
              weights == null ? null : weights[e],
              times == null ? null : times[e]));
    }
  }

  /** Targets of one source and time have the same nodes to draw from, and so get equally many. */
  private void assignNegatives() {
    Map<Pair, Long> targetCounts = GraphModel.counted(targets.stream().map(Pair::withoutDst));
    Map<Pair, Long> negativeCounts = GraphModel.counted(negatives.stream().map(Pair::withoutDst));
    targetOfPair.addAll(targets);
    for (Pair target : targets) {
      Pair start = target.withoutDst();
      List<Pair> own =
          negatives.subList(targetOfPair.size() - targets.size(), negatives.size()).stream()
              .limit(negativeCounts.getOrDefault(start, 0L) / targetCounts.get(start))
              .takeWhile(negative -> negative.withoutDst().equals(start))
              .toList();
      negativesOfTargets.add(own);
      own.forEach(negative -> targetOfPair.add(target));
    }
  }

  long[] longs(String tensor) {
    return document.tensors().containsKey(tensor) ? document.tensor(tensor).longs() : null;
  }

  Pair pair(int index) {
    return index < targets.size() ? targets.get(index) : negatives.get(index - targets.size());
  }

  @Override
  public String toString() {
    return document.metadata().toString();
  }
}
