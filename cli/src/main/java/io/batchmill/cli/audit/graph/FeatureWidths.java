package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.graph.FeatureSettings;
import io.batchmill.graph.FeatureWidth;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.TargetSettings;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks that rows and batches have as many features as the first row, or as the job file says. */
final class FeatureWidths {
  private final GraphSettings graph;

  // For the edges and each node type, and for each number of features, the earliest such row.
  private final Map<FeatureWidth, Map<Integer, Arrival>> kept = new HashMap<>();
  private final Map<FeatureWidth, Map<Integer, Arrival>> rejected = new HashMap<>();

  FeatureWidths(GraphSettings graph) {
    this.graph = graph;
  }

  /** Returns null for an edge or a target that was accepted without features. */
  static float @Nullable [] featuresOf(Fields fields) {
    try {
      return fields.reals("features");
    } catch (Rejection emptyColumns) {
      return null;
    }
  }

  private @Nullable FeatureWidth of(Arrival row) {
    List<FeatureSettings.OfNodes> ofNodes = graph.features().ofNodes();
    if (row.input > ofNodes.size()) {
      return graph.targets().task() == TargetSettings.Task.EDGE ? graph.features().ofEdges() : null;
    }
    return row.input == 0 ? graph.features().ofEdges() : ofNodes.get(row.input - 1).width();
  }

  /** Whether a row's number of features is judged only when its window closes. */
  boolean goByFirstRow(Arrival row) {
    FeatureWidth width = of(row);
    return width != null && width.stated() == 0;
  }

  void add(Fields fields, Arrival row, boolean wasRejected) throws Rejection {
    FeatureWidth width = of(row);
    if (width == null) {
      return;
    }
    boolean isTarget = row.input > graph.features().ofNodes().size();
    float[] features = isTarget || GraphModel.isAdd(fields) ? featuresOf(fields) : null;
    if (features != null) {
      (wasRejected ? rejected : kept)
          .computeIfAbsent(width, unused -> new HashMap<>())
          .merge(
              features.length, row, BinaryOperator.minBy(Comparator.comparing(Moment::earliest)));
    } else if (wasRejected) {
      throw new Fault(
          "rejected output", "it has %s, which has no features that could be wrong", row.place());
    }
  }

  /** Checks that some earlier row of another width can have caused each rejection. */
  void checkRejections() {
    rejected.forEach(
        (width, rows) ->
            rows.forEach(
                (count, row) -> {
                  if (kept.getOrDefault(width, Map.of()).entrySet().stream()
                      .noneMatch(
                          first ->
                              !first.getKey().equals(count)
                                  && Moment.earliest(first.getValue()).compareTo(Moment.latest(row))
                                      < 0)) {
                    throw new Fault(
                        "rejected output",
                        "it has %s, though no earlier row has another number of features",
                        row.place());
                  }
                }));
  }

  void check(Batch batch, String tensor, FeatureWidth width, int found) {
    Map<Integer, Arrival> firsts = kept.getOrDefault(width, Map.of());
    Arrival first = firsts.get(found);
    boolean fits =
        width.stated() > 0
            ? found == width.stated()
            : (first != null && first.earliestTick <= batch.tick())
                || (found == width.assumed()
                    && firsts.values().stream().allMatch(row -> row.latestTick() > batch.tick()));
    if (!fits) {
      throw batch.fault("its %s has %d features, which is not the input's number", tensor, found);
    }
  }
}
