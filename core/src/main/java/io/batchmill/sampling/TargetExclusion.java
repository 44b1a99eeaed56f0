package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.Kernels;
import io.batchmill.sparse.EdgeExcluder;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Implements the {@code exclude} option: it hides the edges from which a model could read off a
 * batch's targets. The static methods list what to hide when a request is made, and an instance
 * applies that list where the request is answered.
 */
final class TargetExclusion {
  private final EdgeField hiddenBy;
  private final int relation;
  private final int reverse;

  private final ListColumn hidden;
  private final long[] hiddenValues;
  private final EdgeExcluder excluder;
  private long excluded;

  TargetExclusion(GraphSettings graph, SamplingRequest request, Kernels kernels) {
    this.hiddenBy =
        graph.exclude() == GraphSettings.Exclude.ID ? EdgeField.ID : EdgeField.NEIGHBOUR;
    this.relation = request.relation();
    this.reverse = graph.schema().reverse(relation);

    this.hidden = request.hidden();
    this.hiddenValues = hidden.values().toLongs();
    this.excluder = new EdgeExcluder(kernels);
  }

  /**
   * Lists what each node's own pair hides from it: the pair's other endpoint, or the target's edge
   * id. A negative hides its target's id too, because an edge that showed only in the subgraphs of
   * negatives would reveal the label.
   */
  static ListColumn hiddenByOwnPair(
      GraphSettings graph, PartialSubgraph subgraph, Column nodes, Column types, Column pairs) {
    Table targets = subgraph.targets();
    int relation = PartialSubgraph.relation(subgraph.planned());
    int srcType = graph.schema().srcType(relation);
    int dstType = graph.schema().dstType(relation);
    boolean byId = graph.exclude() == GraphSettings.Exclude.ID;
    int[] starts = new int[nodes.size() + 1];
    LongArrayList all = new LongArrayList();
    for (int row = 0; row < nodes.size(); row++) {
      int pair = pairs.getInt(row);
      int target = subgraph.targetOf(pair);
      long src = targets.column(EdgeColumns.SRC).get(target);
      long dst = subgraph.destination(byId ? target : pair);
      boolean isSrc = nodes.get(row) == src && types.get(row) == srcType;
      if (isSrc || (nodes.get(row) == dst && types.get(row) == dstType)) {
        all.add(byId ? targets.column(EdgeColumns.ID).get(target) : isSrc ? dst : src);
      }
      starts[row + 1] = all.size();
    }
    return new ListColumn(starts, Column.of(all));
  }

  /**
   * Lists, for each node, the other endpoints or the ids of the targets that touch it, ascending.
   */
  static ListColumn hiddenByAllTargets(
      GraphSettings graph, PartialSubgraph subgraph, Column nodes, Column types) {
    Table targets = subgraph.targets();
    int relation = PartialSubgraph.relation(subgraph.planned());
    boolean byId = graph.exclude() == GraphSettings.Exclude.ID;
    Map<Integer, Long2ObjectOpenHashMap<LongArrayList>> byType = new HashMap<>();
    for (int end : new int[] {EdgeColumns.SRC, EdgeColumns.DST}) {
      int type =
          end == EdgeColumns.SRC
              ? graph.schema().srcType(relation)
              : graph.schema().dstType(relation);
      Column values =
          targets.column(
              byId ? EdgeColumns.ID : end == EdgeColumns.SRC ? EdgeColumns.DST : EdgeColumns.SRC);
      Long2ObjectOpenHashMap<LongArrayList> byNode =
          byType.computeIfAbsent(type, unused -> new Long2ObjectOpenHashMap<>(2 * targets.size()));
      for (int target = 0; target < targets.size(); target++) {
        byNode
            .computeIfAbsent(targets.column(end).get(target), (long node) -> new LongArrayList(2))
            .add(values.get(target));
      }
    }
    byType.values().forEach(byNode -> byNode.values().forEach(values -> values.unstableSort(null)));
    int[] starts = new int[nodes.size() + 1];
    LongArrayList all = new LongArrayList();
    for (int row = 0; row < nodes.size(); row++) {
      Long2ObjectOpenHashMap<LongArrayList> byNode = byType.get(types.getInt(row));
      LongArrayList values = byNode == null ? null : byNode.get(nodes.get(row));
      if (values != null) {
        all.addElements(all.size(), values.elements(), 0, values.size());
      }
      starts[row + 1] = all.size();
    }
    return new ListColumn(starts, Column.of(all));
  }

  long excluded() {
    return excluded;
  }

  int hiddenCount(int row) {
    return hidden.length(row);
  }

  /** Tests one edge of a row. */
  boolean hides(int row, NodeEdges edges, long edge) {
    int from = hidden.starts()[row];
    int to = hidden.starts()[row + 1];
    if (from == to || Arrays.binarySearch(hiddenValues, from, to, edges.get(hiddenBy, edge)) < 0) {
      return false;
    }
    long edgeRelation = edges.get(EdgeField.RELATION, edge);
    boolean isHidden = edgeRelation == relation || edgeRelation == reverse;
    excluded += isHidden ? 1 : 0;
    return isHidden;
  }

  /** Returns 1 for each visible edge and 0 for each hidden one. The next call reuses the array. */
  byte[] visible(int[] rows, int[] starts, SelectedEdges selected) {
    int[] from = Arrays.stream(rows).map(row -> hidden.starts()[row]).toArray();
    int[] to = Arrays.stream(rows).map(row -> hidden.starts()[row + 1]).toArray();
    byte[] keep =
        excluder.keep(selected.read(hiddenBy), starts, rows.length, hiddenValues, from, to);
    if (!selected.allHave(EdgeField.RELATION, relation)) {
      long[] relations = selected.read(EdgeField.RELATION);
      for (int at = 0; at < relations.length; at++) {
        if (relations[at] != relation && relations[at] != reverse) {
          keep[at] = 1;
        }
      }
    }
    for (int at = 0; at < selected.size(); at++) {
      excluded += 1 - keep[at];
    }
    return keep;
  }
}
