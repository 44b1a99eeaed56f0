package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import it.unimi.dsi.fastutil.ints.Int2ObjectAVLTreeMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/**
 * Keeps a shard's sets with the role {@link EdgeSetRole#DEGREES} in step with its counted edges. An
 * entry's time is the degree without held-out pairs, and its id is the time at which the node
 * appeared.
 */
final class DegreeTracker {
  private final Int2ObjectMap<EdgeSet> edgeSets;
  private final NodeTracker nodes;

  /** By relation, the nodes whose degree may differ from their entry. */
  private final Int2ObjectMap<LongSet> touched = new Int2ObjectAVLTreeMap<>();

  /** A checkpoint does not say which nodes were touched, so at first all count as such. */
  DegreeTracker(Int2ObjectMap<EdgeSet> edgeSets, NodeTracker nodes) {
    this.edgeSets = edgeSets;
    this.nodes = nodes;
    edgeSets.forEach(
        (number, edgeSet) -> {
          watch(number, edgeSet);
          if (EdgeSetRole.of(number) == EdgeSetRole.COUNTED
              || EdgeSetRole.of(number) == EdgeSetRole.DEGREES) {
            edgeSet
                .version()
                .export(
                    ShardChangelog.SEGMENT_ROWS, rows -> touch(number, rows.column(EdgeRows.NODE)));
          }
        });
  }

  void watch(int number, EdgeSet edgeSet) {
    if (EdgeSetRole.of(number) == EdgeSetRole.COUNTED) {
      edgeSet.reportRemovalsTo(node -> touchedIn(number).add(node));
    }
  }

  void touch(int edgeSet, Column changed) {
    Arrays.stream(changed.toLongs()).forEach(touchedIn(edgeSet)::add);
  }

  /** Takes the nodes of a type whose held-out pairs have changed. */
  void touchHeldOut(int type, Column changed) {
    for (int number : edgeSets.keySet()) {
      if (EdgeSetRole.of(number) == EdgeSetRole.COUNTED && nodes.typeOfNodesIn(number) == type) {
        touch(number, changed);
      }
    }
  }

  private LongUnaryOperator degreesIn(int relation) {
    int counted = EdgeSetRole.COUNTED.edgeSet(relation);
    EdgeSetVersion edges = versionOf(counted);
    EdgeSetVersion heldOut =
        versionOf(EdgeSetRole.HELD_OUT_PAIRS.edgeSet(nodes.typeOfNodesIn(counted)));
    int sourceType = nodes.typeOfNodesIn(EdgeSetRole.OUT_EDGES.edgeSet(relation));
    return node -> {
      NodeEdges inEdges = edges.edgesOf(node);
      long[] degree = {inEdges.size()};
      LongPredicate subtract =
          edge -> {
            degree[0]--;
            return false;
          };
      heldOut
          .edgesOf(node)
          .forEachNeighbour(
              sourceType,
              Long.MIN_VALUE,
              source -> inEdges.anyTo(source, OptionalLong.empty(), subtract));
      return degree[0];
    };
  }

  private LongSet touchedIn(int edgeSet) {
    return touched.computeIfAbsent(
        EdgeSetRole.indexOf(edgeSet), (int unused) -> new LongOpenHashSet());
  }

  /** Returns the deletes of the entries that are out of date, and then the adds of new ones. */
  List<EdgeUpdates> takeChanges() {
    List<EdgeUpdates> changes = new ArrayList<>();
    touched.forEach(
        (relation, candidates) -> {
          int counted = EdgeSetRole.COUNTED.edgeSet(relation);
          int degrees = EdgeSetRole.DEGREES.edgeSet(relation);
          EdgeSetVersion entries = versionOf(degrees);
          LongUnaryOperator present = degreesIn(relation);
          LongUnaryOperator listed =
              node -> {
                NodeEdges entry = entries.edgesOf(node);
                return entry.size() == 0 ? 0 : entry.get(EdgeField.TIME, entry.at(0));
              };
          long[] changed =
              candidates
                  .longStream()
                  .filter(node -> present.applyAsLong(node) != listed.applyAsLong(node))
                  .toArray();
          changes.add(entries(EdgeUpdates.DELETE, degrees, changed, listed));
          EdgeUpdates adds = entries(EdgeUpdates.ADD, degrees, changed, present);
          changes.add(
              adds.with(
                  EdgeField.ID,
                  Column.of(
                      adds.size(), row -> nodes.appearanceOf(adds.nodes().get(row), counted))));
        });
    touched.clear();
    changes.removeIf(change -> change.size() == 0);
    return changes;
  }

  private EdgeSetVersion versionOf(int number) {
    EdgeSet edgeSet = edgeSets.get(number);
    return edgeSet == null ? EdgeSetVersion.EMPTY : edgeSet.version();
  }

  private static EdgeUpdates entries(
      int operation, int edgeSet, long[] changed, LongUnaryOperator degreeOf) {
    long[] linked = Arrays.stream(changed).filter(node -> degreeOf.applyAsLong(node) > 0).toArray();
    return EdgeUpdates.ofNodes(
        operation,
        edgeSet,
        Column.of(linked),
        Column.of(linked.length, i -> degreeOf.applyAsLong(linked[i])));
  }
}
