package io.batchmill.sampling;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeOrder;
import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Decides what a feed keeps in its {@link GraphStore}. Every edge is an in-edge of its destination,
 * and also of its source if it is undirected or has a reverse relation. Negatives check links in
 * those same edges, so only the other relations need their out-edges stored too.
 */
public record GraphLayout(GraphFeed feed) implements Serializable {
  /** The edges of one relation within an edge set. */
  record Links(int edgeSet, int relation) {}

  public AdjacencySettings settings() {
    GraphSettings graph = feed.graph();
    EdgeOrder order =
        switch (graph.strategy()) {
          case UNIFORM -> graph.isTemporal() ? EdgeOrder.TIME : EdgeOrder.ARRIVAL;
          case RECENT -> EdgeOrder.TIME;
          case WEIGHTED -> EdgeOrder.WEIGHT_CLASS;
        };
    Set<EdgeField> storedFields = EnumSet.allOf(EdgeField.class);
    if (order != EdgeOrder.TIME
        && !graph.isTemporal()
        && !graph.retention().isLimited()
        && !graph.features().onNodes()
        && !graph.edgeFields().contains(EdgeField.TIME)) {
      storedFields.remove(EdgeField.TIME);
    }
    return new AdjacencySettings(
        feed.settings().windows(),
        graph.duplicates(),
        graph.retention(),
        order,
        graph.isTemporal(),
        storedHistory(),
        graph.visibility() == GraphSettings.Visibility.BEFORE_WINDOW,
        graph.negatives() > 0 ? this::nodeTypeOf : null,
        storedFields);
  }

  /** Retention counts from the start of the window that holds {@code as-of}, so this rounds up. */
  private long storedHistory() {
    return feed.settings().windows().reach(feed.graph().targets().history());
  }

  private int nodeTypeOf(int edgeSet) {
    int index = EdgeSetRole.indexOf(edgeSet);
    return switch (EdgeSetRole.of(edgeSet)) {
      case OUT_EDGES -> schema().srcType(index);
      case COUNTED -> schema().dstType(index);
      default -> new HopEdgeSets(feed.graph()).nodeTypeOf(index);
    };
  }

  private GraphSchema schema() {
    return feed.graph().schema();
  }

  private boolean hasHops() {
    return feed.graph().fanouts().hops() > 0;
  }

  private boolean hasHeldOutEdges() {
    return !hasHops() || feed.holdsOutEdges();
  }

  public boolean isMirrored(int relation) {
    return feed.graph().undirected() || schema().reverse(relation) != GraphSchema.NONE;
  }

  /** Turns a block of the feed's rows into updates of the store, by shard. */
  public Map<Integer, EdgeUpdates> updates(Table rows) {
    Table all = rows.where(EdgeColumns.OPERATION, EdgeColumns::isUpdate);
    Table edges =
        feed.holdsOutEdges()
            ? all
            : all.with(
                RowBlock.SPLIT, Column.constant(all.size(), feed.settings().splits().train()));
    int train = hasHops() ? feed.settings().splits().train() : -1;
    List<EdgeUpdates> updates = new ArrayList<>();
    updates.add(inEdges(edges.where(RowBlock.SPLIT, split -> split == train), EdgeSetRole.SAMPLED));
    if (feed.graph().negatives() > 0) {
      updates.add(outEdges(edges));
      if (hasHeldOutEdges()) {
        updates.add(inEdges(heldOutUpdates(edges, train), EdgeSetRole.HELD_OUT));
      }
    }
    updates.addAll(new TaskLayout(feed).updates(rows, edges));
    return byShard(updates);
  }

  /**
   * Keeps the held-out rows, and the deletes of the training split too: where rows name their split
   * every delete has that one, and imported links count as held out whatever their split.
   */
  private Table heldOutUpdates(Table edges, int train) {
    Column splits = edges.column(RowBlock.SPLIT);
    Column operations = edges.column(EdgeColumns.OPERATION);
    Table rows =
        edges.filter(row -> splits.get(row) != train || operations.get(row) != EdgeUpdates.ADD);
    if (feed.settings().splits().areNamedByRows()) {
      return rows;
    }
    // An imported copy may have the id of an edge that has been replaced since. It can go with any
    // delete of its pair, because the pair's live edges are among the sampled ones.
    return rows.with(
        EdgeColumns.OPERATION,
        Column.of(
            rows.size(),
            row ->
                rows.column(RowBlock.SPLIT).get(row) == train
                    ? EdgeUpdates.DELETE
                    : rows.column(EdgeColumns.OPERATION).get(row)));
  }

  /** Lists the edge sets that hops draw from for the nodes of a type. */
  public List<Integer> sampledSetsOf(int nodeType) {
    HopEdgeSets edgeSets = new HopEdgeSets(feed.graph());
    return IntStream.range(0, feed.graph().fanouts().lists().size())
        .mapToObj(relation -> edgeSets.edgeSetOf(relation, nodeType))
        .toList();
  }

  /** Returns the updates that negatives need of edges whose split is unknown, by shard. */
  public Map<Integer, EdgeUpdates> importedLinks(Table edges) {
    return byShard(
        hasHeldOutEdges()
            ? List.of(outEdges(edges), inEdges(edges, EdgeSetRole.HELD_OUT))
            : List.of(outEdges(edges)));
  }

  private Map<Integer, EdgeUpdates> byShard(List<EdgeUpdates> updates) {
    List<Table> tables =
        updates.stream().map(EdgeUpdates::table).filter(table -> table.size() > 0).toList();
    return tables.isEmpty()
        ? Map.of()
        : new EdgeUpdates(Table.concat(tables)).byShard(feed.graph().shards());
  }

  /** Lists where a source's links in a relation are, as edges of the source. */
  List<Links> linksOf(int relation) {
    List<Links> links = new ArrayList<>(edgesOf(relation));
    if (feed.graph().targets().areSeparate()) {
      links.add(new Links(EdgeSetRole.TARGET_LINKS.edgeSet(relation), relation));
    }
    return links;
  }

  private List<Links> edgesOf(int relation) {
    if (!isMirrored(relation)) {
      return List.of(new Links(EdgeSetRole.OUT_EDGES.edgeSet(relation), relation));
    }
    Set<Integer> relations = new TreeSet<>(Set.of(schema().reverseOrSame(relation)));
    if (feed.graph().undirected() && schema().hasOneNodeType(relation)) {
      relations.add(relation);
    }
    List<Links> links = new ArrayList<>();
    for (int stored : relations) {
      int index = new HopEdgeSets(feed.graph()).edgeSetOf(stored, schema().srcType(relation));
      links.add(new Links(EdgeSetRole.SAMPLED.edgeSet(index), stored));
      if (hasHeldOutEdges()) {
        links.add(new Links(EdgeSetRole.HELD_OUT.edgeSet(index), stored));
      }
    }
    return links;
  }

  private EdgeUpdates outEdges(Table all) {
    Table edges = all.where(EdgeColumns.RELATION, relation -> !isMirrored((int) relation));
    Column relations = edges.column(EdgeColumns.RELATION);
    return keyedBy(
        EdgeColumns.SRC, edges, relations, relations.map(EdgeSetRole.OUT_EDGES::edgeSet), false);
  }

  /** Each update is followed by its mirror image, which keeps the input order and saves a sort. */
  private EdgeUpdates inEdges(Table edges, EdgeSetRole role) {
    GraphSchema schema = schema();
    HopEdgeSets edgeSets = new HopEdgeSets(feed.graph());
    Column relations = edges.column(EdgeColumns.RELATION);
    boolean weighted = role == EdgeSetRole.SAMPLED;
    IntUnaryOperator atDst = id -> role.edgeSet(edgeSets.edgeSetOf(id, schema.dstType(id)));
    EdgeUpdates forward =
        keyedBy(EdgeColumns.DST, edges, relations, relations.map(atDst), weighted);
    if (role == EdgeSetRole.SAMPLED && feed.graph().features().onEdges()) {
      forward = forward.withFeatures(edges.list(0));
    }
    Column mirrors = relations.map(relation -> isMirrored(relation) ? 1 : 0);
    if (mirrors.max() == 0) {
      return forward;
    }
    Column src = edges.column(EdgeColumns.SRC);
    Column dst = edges.column(EdgeColumns.DST);
    boolean[] mirrored = new boolean[edges.size()];
    for (int row = 0; row < mirrored.length; row++) {
      int relation = relations.getInt(row);
      // An undirected self-loop is stored once.
      mirrored[row] =
          mirrors.get(row) == 1
              && (src.get(row) != dst.get(row)
                  || !schema.hasOneNodeType(relation)
                  || schema.reverse(relation) != GraphSchema.NONE);
    }
    IntUnaryOperator atSrc =
        id -> role.edgeSet(edgeSets.edgeSetOf(schema.reverseOrSame(id), schema.srcType(id)));
    EdgeUpdates backward =
        keyedBy(
            EdgeColumns.SRC,
            edges,
            relations.map(schema::reverseOrSame),
            relations.map(atSrc),
            weighted);
    return new EdgeUpdates(forward.table().interleave(backward.table(), mirrored));
  }

  /** Files each edge under its end in the column {@code node}. */
  static EdgeUpdates keyedBy(
      int node, Table edges, Column relations, Column edgeSets, boolean weighted) {
    return EdgeUpdates.of(
        edges.column(RowBlock.TIME),
        edges.column(RowBlock.POSITION),
        edges.column(EdgeColumns.OPERATION),
        edgeSets,
        edges.column(node),
        edges.column(node == EdgeColumns.SRC ? EdgeColumns.DST : EdgeColumns.SRC),
        relations,
        edges.column(EdgeColumns.ID),
        weighted ? edges.column(EdgeColumns.WEIGHT) : Column.constant(edges.size(), 0));
  }
}
