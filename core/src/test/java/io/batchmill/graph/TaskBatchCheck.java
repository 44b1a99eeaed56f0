package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.graph.TaskHistory.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Compares one batch, whose fanouts take all edges, with a {@link TaskModel}. */
final class TaskBatchCheck {
  private final TaskHistory job;
  private final Safetensors batch;
  private final List<Row> targets;
  private final TaskModel model;
  private final long[] nodes;
  private final String where;

  /** The target and the destination of each pair. */
  private final List<Row> pairTargets;

  private final List<Long> pairDestinations = new ArrayList<>();

  TaskBatchCheck(TaskHistory job, Safetensors batch, List<Row> targets) {
    this.job = job;
    this.batch = batch;
    this.targets = targets;
    this.pairTargets = new ArrayList<>(targets);
    this.model = new TaskModel(job, targets.get(0).tick());
    this.where = job.keys + " " + targets;
    this.nodes = longs("n_id");
    if (job.twoTypes) {
      long[] types = longs("node_type");
      Arrays.setAll(nodes, node -> nodes[node] + 100 * types[node]);
    }
  }

  private long[] longs(String tensor) {
    return batch.tensor(tensor).longs();
  }

  void run() {
    assertThat(targets)
        .as(where)
        .allMatch(target -> TaskModel.splitOf(job, target).equals(batch.metadata("split")));
    long[] labels = targets.stream().mapToLong(Row::label).toArray();
    if (job.task.equals("node")) {
      assertThat(longs("y")).isEqualTo(labels);
      assertThat(nodes).startsWith(targets.stream().mapToLong(Row::src).toArray());
      targets.forEach(target -> pairDestinations.add(target.src()));
    } else {
      checkPairs(labels);
    }
    if (job.isTemporal()) {
      assertThat(longs(job.task.equals("node") ? "target_time" : "edge_label_time"))
          .isEqualTo(pairTargets.stream().mapToLong(Row::moment).toArray());
    }
    checkNodes();
  }

  private void checkPairs(long[] labels) {
    long[] index = longs("edge_label_index");
    int pairs = index.length / 2;
    IntStream.range(0, pairs)
        .forEach(pair -> pairDestinations.add(nodes[(int) index[pairs + pair]]));
    assertThat(pairDestinations).startsWith(targets.stream().map(Row::dst).toArray(Long[]::new));
    if (job.task.equals("edge")) {
      assertThat(longs("edge_label")).isEqualTo(labels);
      assertThat(rows(batch.tensor("edge_label_attr")))
          .isDeepEqualTo(targets.stream().map(Row::features).toArray(float[][]::new));
      return;
    }
    float[] expected = new float[pairs];
    IntStream.range(0, labels.length).forEach(target -> expected[target] = (float) labels[target]);
    assertThat(batch.tensor("edge_label").floats()).isEqualTo(expected);
    long[] times = job.isTemporal() ? longs("edge_label_time") : null;
    int wanted = batch.metadata("split").equals("val") ? 20 : 2;
    boolean isAmbiguous =
        targets.stream()
                .map(target -> List.of(target.src(), job.isTemporal() ? target.moment() : 0))
                .distinct()
                .count()
            < targets.size();
    int pair = targets.size();
    for (Row target : targets) {
      Set<Long> negatives = new HashSet<>();
      while (pair < pairs
          && target.label() == 1
          && negatives.size() < wanted
          && nodes[(int) index[pair]] == target.src()
          && (times == null || times[pair] == target.moment())
          && negatives.add(pairDestinations.get(pair))) {
        pairTargets.add(target);
        pair++;
      }
      if (target.label() == 1 && !isAmbiguous) {
        checkNegatives(target, negatives, wanted);
      }
    }
    assertThat(pair).as(where).isEqualTo(pairs);
  }

  private void checkNegatives(Row target, Set<Long> negatives, int wanted) {
    String of = target + " " + where;
    assertThat(negatives).as(of).noneMatch(node -> model.rulesOut(target, node));
    Set<Long> candidates = model.appeared(target);
    Set<Long> preferred =
        job.strategy.equals("historical") ? model.linkedEarlier(target) : new HashSet<>();
    candidates.addAll(preferred);
    if (job.strategy.equals("popular") && !model.popular().isEmpty()) {
      candidates.retainAll(model.popular());
    }
    assertThat(candidates).as(of).containsAll(negatives);
    if (job.retention == TaskHistory.FOREVER) {
      preferred.removeIf(node -> model.rulesOut(target, node));
      candidates.removeIf(
          node -> model.rulesOut(target, node) || (job.isTemporal() && model.cameLate(node)));
      assertThat(negatives.size())
          .as(of)
          .isGreaterThanOrEqualTo(Math.min(wanted, candidates.size()));
      assertThat(negatives.stream().filter(preferred::contains).count())
          .as(of)
          .isEqualTo(Math.min(wanted, preferred.size()));
    }
  }

  private void checkNodes() {
    long[] pairOfNode = job.isTemporal() ? longs("batch") : new long[nodes.length];
    float[][] features = nodeFeatures(job, batch);
    long[] index = longs("edge_index");
    long[] ids = longs("e_id");
    float[][] edgeFeatures = rows(batch.tensor("edge_attr"));
    long[] layers = longs("num_sampled_nodes");
    Map<Long, List<Row>> graphs = new HashMap<>();
    for (int node = 0; node < nodes.length; node++) {
      int pair = (int) pairOfNode[node];
      long moment = pairTargets.get(pair).moment();
      if (!model.mayHaveForgottenDelete(nodes[node])) {
        assertThat(features[node])
            .as("features of %d at %d %s", nodes[node], moment, where)
            .isEqualTo(model.features(nodes[node], moment));
      }
      List<String> expected = new ArrayList<>();
      for (Row edge :
          node < layers[0] + layers[1]
              ? graphs.computeIfAbsent(moment, model::graphAt)
              : List.<Row>of()) {
        boolean hidden =
            job.isTemporal()
                ? model.hides(pairTargets.get(pair), pairDestinations.get(pair), edge)
                : targets.stream().anyMatch(target -> model.hides(target, target.dst(), edge));
        if (!hidden && model.neighbour(edge, nodes[node]) >= 0) {
          expected.add(describe(edge.id(), model.neighbour(edge, nodes[node]), edge.features()));
        }
      }
      List<String> found = new ArrayList<>();
      for (int edge = 0; edge < ids.length; edge++) {
        if (index[ids.length + edge] == node) {
          assertThat(pairOfNode[(int) index[edge]]).isEqualTo(pair);
          found.add(describe(ids[edge], nodes[(int) index[edge]], edgeFeatures[edge]));
        }
      }
      assertThat(found)
          .as("edges of %d at %d %s", nodes[node], moment, where)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static String describe(long id, long neighbour, float[] features) {
    return id + " from " + neighbour + " " + Arrays.toString(features);
  }

  /** Returns each node's features, or null where it has none. */
  static float[][] nodeFeatures(TaskHistory job, Safetensors batch) {
    float[][] features = new float[batch.tensor("n_id").size()][];
    List<String> suffixes = job.twoTypes ? List.of(".user", ".item") : List.of("");
    for (int type = 0; type < suffixes.size(); type++) {
      float[][] rows = rows(batch.tensor("x" + suffixes.get(type)));
      long[] known = batch.tensor("x_known" + suffixes.get(type)).longs();
      int row = 0;
      for (int node = 0; node < features.length; node++) {
        if (!job.twoTypes || batch.tensor("node_type").integer(node) == type) {
          features[node] = known[row] == 1 ? rows[row] : null;
          assertThat(rows[row])
              .isEqualTo(known[row] == 1 ? features[node] : new float[rows[row].length]);
          row++;
        }
      }
      assertThat(rows.length).isEqualTo(row);
    }
    return features;
  }

  private static float[][] rows(Tensor matrix) {
    float[] values = matrix.floats();
    int width = matrix.shape()[1];
    return IntStream.range(0, matrix.shape()[0])
        .mapToObj(row -> Arrays.copyOfRange(values, row * width, (row + 1) * width))
        .toArray(float[][]::new);
  }
}
