package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.input.TimestampUnit;
import it.unimi.dsi.fastutil.ints.Int2ObjectAVLTreeMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * Works out which nodes of a shard appear and, if edges expire, which are left without edges and
 * features. The nodes are entries of edge sets with the role {@link EdgeSetRole#NODES}, so they are
 * stored and restored as edges are.
 */
final class NodeTracker {
  private final IntUnaryOperator typeOfEdgeSet;
  private final boolean nodesExpire;
  private final Int2ObjectMap<EdgeSet> edgeSets;

  /** By type, the nodes of the latest adds, each with the time of its first. */
  private final Int2ObjectMap<Long2LongMap> added = new Int2ObjectAVLTreeMap<>();

  private final Int2ObjectMap<LongSet> lostEdges = new Int2ObjectAVLTreeMap<>();

  NodeTracker(
      IntUnaryOperator typeOfEdgeSet, boolean nodesExpire, Int2ObjectMap<EdgeSet> edgeSets) {
    this.typeOfEdgeSet = typeOfEdgeSet;
    this.nodesExpire = nodesExpire;
    this.edgeSets = edgeSets;
  }

  /** Returns -1 for a set that says nothing about which nodes exist. */
  private int typeOf(int edgeSet) {
    EdgeSetRole role = EdgeSetRole.of(edgeSet);
    if (role == EdgeSetRole.NODES || role == EdgeSetRole.FEATURES) {
      return EdgeSetRole.indexOf(edgeSet);
    }
    return role.makesNodesExist() ? typeOfEdgeSet.applyAsInt(edgeSet) : -1;
  }

  void watch(int number, EdgeSet edgeSet) {
    if (nodesExpire && EdgeSetRole.of(number).makesNodesExist()) {
      edgeSet.reportRemovalsTo(
          node ->
              lostEdges
                  .computeIfAbsent(typeOf(number), (int t) -> new LongOpenHashSet())
                  .add(node));
    }
  }

  /** Notes the nodes that the adds among some updates name, and that are not known yet. */
  void observe(EdgeUpdates updates, Column times) {
    Column nodes = updates.nodes();
    Column types = updates.edgeSets().map(this::typeOf);
    for (int type = (int) Math.max(0, types.min()); type <= types.max(); type++) {
      boolean[] isKnown = nodesOf(type).haveEdges(nodes.toLongs());
      Long2LongMap firstTimes = added.computeIfAbsent(type, (int t) -> new Long2LongOpenHashMap());
      for (int row = 0; row < isKnown.length; row++) {
        if (!isKnown[row] && types.get(row) == type && makesAppear(updates, row)) {
          firstTimes.putIfAbsent(nodes.get(row), times.get(row));
        }
      }
    }
  }

  /** Features without a time may describe a node long before anybody could know of it. */
  private static boolean makesAppear(EdgeUpdates updates, int row) {
    return updates.operation(row) == EdgeUpdates.ADD
        && (EdgeSetRole.of(updates.edgeSets().getInt(row)) != EdgeSetRole.FEATURES
            || (updates.field(EdgeField.RELATION).get(row) == FeatureResolver.KNOWN
                && updates.field(EdgeField.TIME).get(row) != TimestampUnit.BEGINNING));
  }

  private EdgeSetVersion nodesOf(int type) {
    EdgeSet nodes = edgeSets.get(EdgeSetRole.NODES.edgeSet(type));
    return nodes == null ? EdgeSetVersion.EMPTY : nodes.version();
  }

  /**
   * Returns the updates of the node sets that follow from the changes since the last call. A delete
   * has the time at which its node appeared.
   */
  List<EdgeUpdates> takeChanges() {
    List<EdgeUpdates> changes = new ArrayList<>();
    lostEdges.forEach(
        (type, nodes) -> {
          EdgeSetVersion known = nodesOf(type);
          long[] gone =
              nodes.longStream().filter(hasEdges(type).negate()).filter(known::hasEdges).toArray();
          changes.add(
              changeOf(
                  EdgeUpdates.DELETE,
                  type,
                  gone,
                  node -> {
                    NodeEdges entry = known.edgesOf(node);
                    return entry.get(EdgeField.TIME, entry.at(0));
                  }));
        });
    added.forEach(
        (type, times) -> {
          LongStream nodes = times.keySet().longStream();
          long[] appeared = (nodesExpire ? nodes.filter(hasEdges(type)) : nodes).toArray();
          changes.add(changeOf(EdgeUpdates.ADD, type, appeared, times::get));
        });
    lostEdges.clear();
    added.clear();
    changes.removeIf(change -> change.size() == 0);
    return changes;
  }

  private static EdgeUpdates changeOf(
      int operation, int type, long[] nodes, LongUnaryOperator timeOf) {
    return EdgeUpdates.ofNodes(
        operation,
        EdgeSetRole.NODES.edgeSet(type),
        Column.of(nodes),
        Column.of(nodes.length, i -> timeOf.applyAsLong(nodes[i])));
  }

  private LongPredicate hasEdges(int type) {
    List<LongPredicate> tests = new ArrayList<>();
    edgeSets.forEach(
        (number, edgeSet) -> {
          if (EdgeSetRole.of(number).makesNodesExist() && typeOf(number) == type) {
            EdgeSetVersion edges = edgeSet.version();
            tests.add(
                EdgeSetRole.of(number) == EdgeSetRole.FEATURES
                    ? node -> hasFeatures(edges.edgesOf(node))
                    : edges::hasEdges);
          }
        });
    return node -> tests.stream().anyMatch(test -> test.test(node));
  }

  private static boolean hasFeatures(NodeEdges versions) {
    return versions.anyTo(
        0,
        OptionalLong.empty(),
        version -> versions.get(EdgeField.RELATION, version) == FeatureResolver.KNOWN);
  }

  /** Returns the type of the nodes that a set of edges is keyed by. */
  int typeOfNodesIn(int edgeSet) {
    return typeOfEdgeSet.applyAsInt(edgeSet);
  }

  /** Returns the time at which a node appeared, which must have an edge in a counted set. */
  long appearanceOf(long node, int countedSet) {
    NodeEdges entry = nodesOf(typeOfNodesIn(countedSet)).edgesOf(node);
    return entry.get(EdgeField.TIME, entry.at(0));
  }
}
