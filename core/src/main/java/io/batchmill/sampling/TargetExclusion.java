package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeSelection;
import io.batchmill.adjacency.NodeEdges;
import io.batchmill.adjacency.SelectedEdges;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.HopBodies;
import io.batchmill.kernel.HopRequest;
import io.batchmill.kernel.Kernels;
import io.batchmill.sparse.EdgeExcluder;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Implements the {@code exclude} option: it hides the edges from which a model could read off a
 * batch's targets. The static methods list what to hide when a request is made, and an instance
 * applies that list where the request is answered.
 */
final class TargetExclusion {
  /** More edges may be over a batch's limit, which is found out only row by row. */
  private static final int MAX_TESTED_TOGETHER = 1 << 20;

  private final EdgeField hiddenBy;

  private final boolean hidesKeys;

  private final @Nullable HeldOutPairs heldOut;
  private final int relation;
  private final int reverse;

  private final ListColumn hidden;
  private final long[] hiddenValues;
  private final EdgeExcluder excluder;
  private long excluded;

  TargetExclusion(
      GraphSettings graph,
      SamplingRequest request,
      @Nullable HeldOutPairs heldOut,
      Kernels kernels) {
    this.heldOut = heldOut;
    this.hidesKeys = hiddenBy(graph) == HopRequest.HiddenBy.KEY;
    this.hiddenBy = hiddenBy(graph) == HopRequest.HiddenBy.ID ? EdgeField.ID : EdgeField.NEIGHBOUR;
    this.relation = request.relation();
    this.reverse = graph.schema().reverse(relation);

    this.hidden = request.hidden();
    this.hiddenValues = hidden.values().toLongs();
    this.excluder = new EdgeExcluder(kernels);
  }

  /** A separate target's id may be any number, so it is hidden together with the other end. */
  static HopRequest.HiddenBy hiddenBy(GraphSettings graph) {
    boolean byId = graph.exclude() == GraphSettings.Exclude.ID;
    if (graph.targets().areSeparate() && (byId || graph.targets().excludesByRow())) {
      return HopRequest.HiddenBy.KEY;
    }
    return byId ? HopRequest.HiddenBy.ID : HopRequest.HiddenBy.NEIGHBOUR;
  }

  private static boolean hidesById(GraphSettings graph, Table targets, int target) {
    return graph.exclude() == GraphSettings.Exclude.ID
        || (graph.targets().excludesByRow()
            && EdgeColumns.hasFlag(targets, target, EdgeColumns.GAVE_AS_OF));
  }

  /** Adds what a target hides from one of its ends, given the other end. */
  private static void addHidden(
      GraphSettings graph, Table targets, int target, long otherEnd, LongArrayList out) {
    long id = targets.column(EdgeColumns.ID).get(target);
    if (!hidesById(graph, targets, target)) {
      out.add(otherEnd);
    } else if (!graph.targets().areSeparate()) {
      out.add(id);
    } else if (EdgeColumns.hasFlag(targets, target, EdgeColumns.GAVE_ID)) {
      out.add(HopBodies.hiddenKey(otherEnd, id));
    }
  }

  /**
   * Lists what each node's own pair hides from it: the pair's other endpoint, or the target's edge
   * id. A negative hides its target's id too, because an edge that showed only in the subgraphs of
   * negatives would reveal the label.
   */
  static ListColumn hiddenByOwnPair(
      GraphSettings graph, PartialSubgraph subgraph, Column nodes, Column types, Column subgraphs) {
    Table targets = subgraph.targets();
    int relation = PartialSubgraph.relation(subgraph.planned());
    int srcType = graph.schema().srcType(relation);
    int dstType = graph.schema().dstType(relation);
    long[] sources = new long[subgraph.pairCount()];
    long[] destinations = new long[sources.length];
    for (int pair = 0; pair < sources.length; pair++) {
      int target = subgraph.targetOf(pair);
      sources[pair] = targets.column(EdgeColumns.SRC).get(target);
      destinations[pair] = subgraph.destination(hidesById(graph, targets, target) ? target : pair);
    }
    int[] pairs = subgraph.pairsOf(subgraphs);
    int[] starts = new int[nodes.size() + 1];
    LongArrayList all = new LongArrayList();
    for (int row = 0; row < nodes.size(); row++) {
      long src = sources[pairs[row]];
      long dst = destinations[pairs[row]];
      boolean isSrc = nodes.get(row) == src && types.get(row) == srcType;
      if (isSrc || (nodes.get(row) == dst && types.get(row) == dstType)) {
        addHidden(graph, targets, subgraph.targetOf(pairs[row]), isSrc ? dst : src, all);
      }
      starts[row + 1] = all.size();
    }
    return new ListColumn(starts, Column.of(all));
  }

  /**
   * Lists, for the seed nodes at some positions, the other endpoints or the ids of the targets that
   * touch them, ascending.
   */
  static ListColumn hiddenByAllTargets(
      GraphSettings graph, PartialSubgraph subgraph, Column positions) {
    Table targets = subgraph.targets();
    SubgraphLayer seeds = subgraph.layers().get(0);
    int pairs = subgraph.pairCount();
    LongArrayList values = new LongArrayList(2 * targets.size());
    // The values of each node form a linked list, whose links are indexes plus one.
    int[] lastOfNode = new int[seeds.nodes().length];
    int[] previous = new int[2 * targets.size()];
    for (int target = 0; target < targets.size(); target++) {
      for (int end = 0; end < 2; end++) {
        int node = seeds.from()[end * pairs + target];
        long otherEnd = seeds.nodes()[seeds.from()[(1 - end) * pairs + target]];
        int index = values.size();
        addHidden(graph, targets, target, otherEnd, values);
        if (values.size() > index) {
          previous[index] = lastOfNode[node];
          lastOfNode[node] = index + 1;
        }
      }
    }
    int[] starts = new int[positions.size() + 1];
    LongArrayList all = new LongArrayList(values.size());
    for (int row = 0; row < positions.size(); row++) {
      for (int link = lastOfNode[positions.getInt(row)]; link > 0; link = previous[link - 1]) {
        all.add(values.getLong(link - 1));
      }
      starts[row + 1] = all.size();
      if (all.size() - starts[row] > 1) {
        Arrays.sort(all.elements(), starts[row], all.size());
      }
    }
    return new ListColumn(starts, Column.of(all));
  }

  long excluded() {
    return excluded;
  }

  /** Estimates how many edges of a row are hidden. It is 0 only if none are. */
  int hiddenCount(int row) {
    return hidden.length(row) + (heldOut != null && heldOut.anyAt(row) ? 1 : 0);
  }

  /** Marks each row whose tail may have a hidden edge. It counts no edge as excluded. */
  boolean[] mayHideInTails(EdgeSelection tails) {
    boolean[] mayHide = new boolean[hidden.rows()];
    EdgeSelection tested = tails.another();
    for (int row = 0; row < mayHide.length; row++) {
      mayHide[row] =
          (heldOut != null && heldOut.anyAt(row))
              || (hidden.length(row) > 0 && (hidesKeys || tested.size() > MAX_TESTED_TOGETHER));
      if (hidden.length(row) > 0 && !mayHide[row] && tails.hasTail(row)) {
        tested.addTail();
      } else {
        tested.skip();
      }
    }
    if (tested.size() > 0) {
      SelectedEdges edges = tested.finish();
      long[] values = edges.read(hiddenBy);
      for (int row = 0; row < mayHide.length; row++) {
        for (int at = edges.starts()[row]; at < edges.starts()[row + 1]; at++) {
          mayHide[row] |= isListed(row, values[at]);
        }
      }
    }
    return mayHide;
  }

  /** Tests one edge of a row. */
  boolean hides(int row, NodeEdges edges, long edge) {
    if (heldOut != null
        && heldOut.hide(
            row, edges.get(EdgeField.NEIGHBOUR, edge), (int) edges.get(EdgeField.RELATION, edge))) {
      return true;
    } else if (hidden.length(row) == 0) {
      return false;
    }
    long value = edges.get(hiddenBy, edge);
    if (!isListed(row, value)
        && !(hidesKeys
            && isListed(row, HopBodies.hiddenKey(value, edges.get(EdgeField.ID, edge))))) {
      return false;
    }
    long edgeRelation = edges.get(EdgeField.RELATION, edge);
    boolean isHidden = edgeRelation == relation || edgeRelation == reverse;
    excluded += isHidden ? 1 : 0;
    return isHidden;
  }

  private boolean isListed(int row, long value) {
    return Arrays.binarySearch(hiddenValues, hidden.starts()[row], hidden.starts()[row + 1], value)
        >= 0;
  }

  /** Returns 1 for each visible edge and 0 for each hidden one. The next call reuses the array. */
  byte[] visible(int[] rows, int[] starts, SelectedEdges selected) {
    int[] from = new int[rows.length];
    int[] to = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      from[i] = hidden.starts()[rows[i]];
      to[i] = hidden.starts()[rows[i] + 1];
    }
    long[] values = selected.read(hiddenBy);
    if (hidesKeys) {
      long[] ids = selected.read(EdgeField.ID);
      Arrays.setAll(values, at -> HopBodies.hiddenKey(values[at], ids[at]));
    }
    byte[] keep = excluder.keep(values, starts, rows.length, hiddenValues, from, to);
    if (!selected.allHave(EdgeField.RELATION, relation)) {
      long[] relations = selected.read(EdgeField.RELATION);
      for (int at = 0; at < relations.length; at++) {
        if (relations[at] != relation && relations[at] != reverse) {
          keep[at] = 1;
        }
      }
    }
    int kept = 0;
    for (int at = 0; at < values.length; at++) {
      kept += keep[at];
    }
    excluded += values.length - kept;
    if (heldOut != null) {
      long[] neighbours = selected.read(EdgeField.NEIGHBOUR);
      long[] relations = selected.read(EdgeField.RELATION);
      for (int i = 0; i < rows.length; i++) {
        for (int at = starts[i]; at < starts[i + 1]; at++) {
          keep[at] = heldOut.hide(rows[i], neighbours[at], (int) relations[at]) ? 0 : keep[at];
        }
      }
    }
    return keep;
  }
}
