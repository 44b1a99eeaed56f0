package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.FeatureDigest;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.graph.FeatureSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks that each node of a batch has the features that it had at its subgraph's moment. */
final class NodeFeatureCheck {
  private final GraphModel model;
  private final @Nullable MirroredFeatures mirror;
  private long known;
  private long unknown;
  private long uncertain;

  NodeFeatureCheck(GraphModel model, @Nullable MirroredFeatures mirror) {
    this.model = model;
    this.mirror = mirror;
  }

  /** The digest of the features at each position of a batch that carries them; null for none. */
  static @Nullable Long[] inline(GraphModel model, Batch batch, int[] nodes) {
    @Nullable Long[] shown = new Long[nodes.length];
    for (FeatureSettings.OfNodes input : model.graph.features().ofNodes()) {
      String suffix = suffix(model, input);
      long[] rows = FeatureDigest.ofRows(batch.content().tensor("x" + suffix));
      long[] isKnown = batch.longs("x_known" + suffix);
      int[] positions =
          IntStream.range(0, nodes.length)
              .filter(position -> model.type(nodes[position]) == input.type())
              .toArray();
      if (rows.length != positions.length || isKnown.length != positions.length) {
        throw batch.fault("x%s or x_known%s does not have one row for each node", suffix, suffix);
      }
      for (int row = 0; row < rows.length; row++) {
        if (isKnown[row] != 0) {
          shown[positions[row]] = rows[row];
        } else if (rows[row] != FeatureDigest.ZEROS) {
          throw batch.fault("row %d of x%s is not known, and yet not zeros", row, suffix);
        }
      }
    }
    return shown;
  }

  private static String suffix(GraphModel model, FeatureSettings.OfNodes input) {
    List<String> types = model.graph.schema().nodeTypes();
    return types.size() == 1 ? "" : "." + types.get(input.type());
  }

  void check(GraphBatch graph) {
    Batch batch = graph.batch;
    Set<Integer> types = new HashSet<>();
    for (FeatureSettings.OfNodes input : model.graph.features().ofNodes()) {
      types.add(input.type());
      String tensor = "x" + suffix(model, input);
      int width =
          mirror == null
              ? batch.content().tensor(tensor).shape()[1]
              : MirroredFeatures.width(batch, model.graph.schema().nodeTypes().get(input.type()));
      model.widths.check(batch, tensor, input.width(), width);
    }
    @Nullable Long[] shown =
        mirror == null ? inline(model, batch, graph.nodes) : mirror.lookUp(graph);
    for (int position = 0; position < shown.length; position++) {
      if (types.contains(model.type(graph.nodes[position]))) {
        checkNode(graph, position, shown[position]);
      }
    }
  }

  /** Goes back from the node's newest version that is early enough to one that has surely come. */
  private void checkNode(GraphBatch graph, int position, @Nullable Long shown) {
    VisibleEdges visible = graph.visibleAt(position);
    List<FeatureHistory.Version> versions = model.features.of(graph.nodes[position]);
    long limit =
        model.settings.windows().isGlobal()
            ? visible.timeLimit
            : Math.min(visible.timeLimit, model.windowAfter(visible.lastTick));
    FeatureHistory.Version sure = null;
    boolean anyFits = false;
    boolean allFit = true;
    for (int i = EdgeHistory.lastIndex(versions, version -> version.arrival.time < limit);
        i >= 0 && (sure == null || versions.get(i).arrival.time == sure.arrival.time);
        i--) {
      FeatureHistory.Version version = versions.get(i);
      if (version.arrival.earliestTick <= visible.lastTick
          && (sure == null || !FeatureHistory.isKnownOrder(version.arrival, sure.arrival))) {
        anyFits |= Objects.equals(version.features, shown);
        allFit &= Objects.equals(version.features, shown);
        sure = sure == null && version.arrival.latestTick() <= visible.lastTick ? version : sure;
      }
    }
    if (sure == null) {
      anyFits |= shown == null;
      allFit &= shown == null;
    }
    if (!anyFits && !mayHaveBeenDropped(versions, visible, shown)) {
      throw graph.batch.fault(
          "node %s at n_id[%d] %s",
          model.name(graph.nodes[position]), position, problem(versions, sure, shown));
    }
    known += shown == null ? 0 : 1;
    unknown += shown == null ? 1 : 0;
    uncertain += allFit ? 0 : 1;
  }

  /**
   * Whether the job may no longer have had the row that decides: a delete that retention has
   * dropped, or a version that was replaced before a late target came.
   */
  private boolean mayHaveBeenDropped(
      List<FeatureHistory.Version> versions, VisibleEdges visible, @Nullable Long shown) {
    boolean wasReplaced =
        versions.stream()
            .anyMatch(
                version ->
                    version.arrival.time >= visible.timeLimit
                        && version.arrival.earliestTick < visible.horizon);
    if (shown == null) {
      return wasReplaced;
    }
    return versions.stream()
        .filter(
            version ->
                shown.equals(version.features)
                    && version.arrival.time < visible.timeLimit
                    && version.arrival.earliestTick <= visible.lastTick)
        .anyMatch(
            version ->
                version.mayOutliveDelete
                    || (wasReplaced
                        && version.arrival.latestTick()
                            >= model.windowAfter(version.arrival.time)));
  }

  private static String problem(
      List<FeatureHistory.Version> versions,
      FeatureHistory.@Nullable Version right,
      @Nullable Long shown) {
    String instead =
        right == null
            ? "; it had none then"
            : "; the row that holds then is at " + right.arrival.place();
    if (shown == null) {
      return "has no features" + instead;
    }
    return versions.stream()
            .filter(version -> shown.equals(version.features))
            .findFirst()
            .map(
                version ->
                    "has the features from "
                        + version.arrival.place()
                        + (right != null && versions.indexOf(version) < versions.indexOf(right)
                            ? ", which were replaced or deleted"
                            : ", which are later than visibility allows"))
            .orElse("has features that no row gives it")
        + instead;
  }

  void report(Findings findings) {
    findings.checked(
        "node features: %,d%s, each as of its moment; %,d nodes had none",
        known, mirror == null ? "" : " from the mirror", unknown);
    if (uncertain > 0) {
      findings.notChecked(
          "which of several rows gave %,d of the nodes their features, as it is not known when the job read them, or it may have dropped one",
          uncertain);
    }
  }
}
