package io.batchmill.cli.audit.graph;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.FeatureChange;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.SideRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks up a batch's features among the published changes as a trainer does, and checks that these
 * are the input's rows, once each.
 */
final class MirroredFeatures {
  private record Node(String type, long id) {}

  /** All that a change shows of its row. */
  private record Row(Node node, long time, @Nullable Long features) {}

  private final GraphModel model;
  private final SideRecords published;

  /** Each node's changes, in the order of their publication. */
  private final Map<Node, List<FeatureChange>> byNode = new HashMap<>();

  private final Map<Row, List<Arrival>> inputRows = new HashMap<>();
  private long lastTick = Long.MIN_VALUE;
  private long unpublished;
  private long batchesWithoutChanges;

  MirroredFeatures(GraphModel model, SideRecords published) {
    this.model = model;
    this.published = published;
    published.features.forEach(
        change ->
            byNode.computeIfAbsent(rowOf(change).node(), unused -> new ArrayList<>(1)).add(change));

    model.features.byNode.forEach(
        (node, versions) -> {
          for (FeatureHistory.Version version : versions) {
            inputRows
                .computeIfAbsent(
                    new Row(nodeOf(node), version.arrival.time, version.features),
                    unused -> new ArrayList<>(1))
                .add(version.arrival);
          }
        });
  }

  private static Row rowOf(FeatureChange change) {
    return new Row(new Node(change.type(), change.node()), change.time(), change.features());
  }

  private Node nodeOf(int node) {
    return new Node(model.typeName(node), model.idOf(node));
  }

  /** A change proves that the job had read its row by its tick. */
  void markRead() {
    for (FeatureChange change : published.features) {
      List<Arrival> rows = inputRows.getOrDefault(rowOf(change), List.of());
      if (rows.size() == 1) {
        model.timeline.markRead(rows.get(0), change.tick());
      }
    }
  }

  static int width(Batch batch, String type) {
    return batch.json("feature_mirror").path("widths").path(type).asInt(-1);
  }

  /**
   * The digest of the features at each position of {@code n_id}, or null for none. It is empty if
   * an open transaction may hide changes that the batch needs.
   */
  @Nullable Long[] lookUp(GraphBatch graph) {
    try {
      return find(graph);
    } catch (Fault fault) {
      if (published.isComplete()) {
        throw fault;
      }
      batchesWithoutChanges++;
      return new Long[0];
    }
  }

  private @Nullable Long[] find(GraphBatch graph) {
    JsonNode mirror = graph.batch.json("feature_mirror");
    long batchTick = mirror.path("last_tick").asLong();
    long[] bits = graph.batch.longs("x_known_bits");
    lastTick = Math.max(lastTick, batchTick);
    @Nullable Long[] shown = new Long[graph.nodes.length];
    long checksum = 0;
    for (int position = 0; position < shown.length; position++) {
      if (((bits[position / 8] >> (position % 8)) & 1) == 1) {
        FeatureChange change =
            newest(graph.nodes[position], batchTick, graph.visibleAt(position).timeLimit);
        if (change == null || change.features() == null) {
          throw graph.batch.fault(
              "node %s at n_id[%d] is marked as known, but the mirror has no features for it then",
              model.name(graph.nodes[position]), position);
        }
        shown[position] = change.features();
        checksum += change.version() * (2L * position + 1);
      }
    }
    if (checksum != mirror.path("checksum").asLong()) {
      throw graph.batch.fault(
          "its checksum is not that of the versions which a reader finds in the mirror");
    }
    return shown;
  }

  private @Nullable FeatureChange newest(int node, long tick, long timeLimit) {
    List<FeatureChange> changes = byNode.getOrDefault(nodeOf(node), List.of());
    int i = EdgeHistory.lastIndex(changes, change -> change.tick() <= tick);
    while (i >= 0 && (changes.get(i).time() >= timeLimit || changes.get(i).until() < timeLimit)) {
      i--;
    }
    return i < 0 ? null : changes.get(i);
  }

  /** Compares the changes with the input. A topic may have lost some by compaction. */
  void checkChanges(boolean mustBeWhole) {
    Map<Row, Integer> counts = new HashMap<>();
    for (FeatureChange change : published.features) {
      List<Arrival> rows = inputRows.getOrDefault(rowOf(change), List.of());
      if (counts.merge(rowOf(change), 1, Integer::sum) > rows.size()
          || rows.stream()
              .noneMatch(
                  row -> row.earliestTick <= change.tick() && change.tick() <= row.latestTick())) {
        throw new Fault(
            FeatureChange.WHERE,
            "a change of %s %d is there twice, has the wrong tick, or is no row of the input",
            change.type(),
            change.node());
      }
    }
    inputRows.forEach(
        (row, arrivals) -> {
          List<Arrival> due =
              arrivals.stream()
                  .filter(
                      arrival ->
                          arrival.latestTick() != Arrival.NEVER
                              && (mustBeWhole || arrival.latestTick() <= lastTick))
                  .toList();
          int lacking = due.size() - counts.getOrDefault(row, 0);
          if (lacking > 0 && mustBeWhole) {
            throw new Fault(FeatureChange.WHERE, "they lack the row at %s", due.get(0).place());
          }
          unpublished += Math.max(0, lacking);
        });
  }

  void report(Findings findings) {
    findings.checked(
        "mirrored changes: %,d, each a row of the input, and there once",
        published.features.size());
    if (batchesWithoutChanges > 0) {
      findings.notChecked(
          "the features of %,d batches, whose changes are not among the committed ones",
          batchesWithoutChanges);
    }
    if (unpublished > 0) {
      findings.notChecked(
          "%,d rows of features that the mirror lacks and no batch needs, which compaction may have removed",
          unpublished);
    }
  }
}
