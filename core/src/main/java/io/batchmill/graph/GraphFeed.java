package io.batchmill.graph;

import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.input.FeedLimit;
import io.batchmill.input.FieldNames;
import io.batchmill.state.StateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@link Feed} that turns edge adds and deletes, one per row, into link-prediction batches. */
public record GraphFeed(FeedSettings settings, GraphSettings graph) implements Feed {
  public static final String RELATION_SPACE = "relation";

  @Override
  public String kind() {
    return "graph";
  }

  @Override
  public FieldNames fieldNames() {
    return new FieldNames(
        List.of("src", "dst", "relation", "op", "weight", "time", "id"), List.of("src", "dst"));
  }

  /** Returns the id space of the relations, then one for each node type if nodes have ordinals. */
  @Override
  public List<IdSpace> idSpaces() {
    Map<String, Integer> declared = new LinkedHashMap<>();
    graph.schema().declared().forEach(relation -> declared.put(relation.name(), declared.size()));
    List<IdSpace> spaces =
        new ArrayList<>(
            List.of(
                IdSpace.unlimited(RELATION_SPACE, IdSpace.Audience.READERS_AND_ROWS, declared)));
    for (int type = 0; graph.numbersNodes() && type < graph.schema().nodeTypes().size(); type++) {
      String name = graph.nodeSpace(type);
      spaces.add(
          IdSpace.unlimited(
              name,
              graph.nodeIds() == GraphSettings.NodeIds.DENSE
                  ? IdSpace.Audience.READERS
                  : IdSpace.Audience.NONE,
              Map.of()));
    }
    return spaces;
  }

  @Override
  public int columnCount() {
    return EdgeColumns.COLUMNS;
  }

  @Override
  public int listColumnCount() {
    return 0;
  }

  @Override
  public RowReader newReader() {
    return new EdgeReader(settings, graph);
  }

  /** Also drops each delete that names an unknown relation or node, as it has nothing to remove. */
  @Override
  public Table replaceKeysWithIds(Table block, BlockIds ids, Counts counts) {
    FeedLimit.RELATIONS.check(ids.dictionary().size(RELATION_SPACE));
    Table edges = block;
    if (graph.schema().declared().isEmpty()) {
      edges = edges.with(EdgeColumns.RELATION, ids.lookUp(block.column(EdgeColumns.RELATION)));
    }
    if (graph.numbersNodes()) {
      edges =
          edges
              .with(EdgeColumns.NEW_NODE_FLAGS, newNodeFlags(block, ids))
              .with(EdgeColumns.SRC_ORDINAL, ids.lookUp(block.column(EdgeColumns.SRC_ORDINAL)))
              .with(EdgeColumns.DST_ORDINAL, ids.lookUp(block.column(EdgeColumns.DST_ORDINAL)));
    }
    if (graph.nodeIds() == GraphSettings.NodeIds.DENSE) {
      edges =
          edges
              .with(EdgeColumns.SRC, edges.column(EdgeColumns.SRC_ORDINAL))
              .with(EdgeColumns.DST, edges.column(EdgeColumns.DST_ORDINAL));
    }
    for (int numbered :
        new int[] {EdgeColumns.RELATION, EdgeColumns.SRC_ORDINAL, EdgeColumns.DST_ORDINAL}) {
      edges =
          edges.column(numbered).min() == BlockIds.ABSENT
              ? edges.where(numbered, id -> id != BlockIds.ABSENT)
              : edges;
    }
    return edges;
  }

  private static Column newNodeFlags(Table block, BlockIds ids) {
    BitSet unseen = new BitSet(ids.ids().length);
    Arrays.stream(ids.added()).forEach(unseen::set);
    int[] flags = new int[block.size()];
    for (int row : unseen.isEmpty() ? new int[0] : RowBlock.inputOrder(block)) {
      if (block.column(EdgeColumns.OPERATION).get(row) == EdgeUpdates.ADD) {
        flags[row] |=
            removeIfPresent(unseen, block.column(EdgeColumns.SRC_ORDINAL).getInt(row))
                ? EdgeColumns.NEW_SRC
                : 0;
        flags[row] |=
            removeIfPresent(unseen, block.column(EdgeColumns.DST_ORDINAL).getInt(row))
                ? EdgeColumns.NEW_DST
                : 0;
      }
    }
    return Column.of(flags);
  }

  private static boolean removeIfPresent(BitSet keys, int key) {
    boolean present = keys.get(key);
    if (present) {
      keys.clear(key);
    }
    return present;
  }

  /** Returns the rows that the planner needs, with 0 in the columns that only updates use. */
  public Table targets(Table edges) {
    Table adds = edges.where(EdgeColumns.OPERATION, operation -> operation == EdgeUpdates.ADD);
    Table rows;
    if (graph.hasTemporalNegatives()) {
      Column times = adds.column(RowBlock.TIME);
      Column flags = adds.column(EdgeColumns.NEW_NODE_FLAGS);
      Column withTargetFlags =
          Column.of(
              adds.size(),
              row ->
                  flags.get(row)
                      | (times.get(row) < graph.trainFrom() ? EdgeColumns.NOT_A_TARGET : 0));
      rows =
          adds.with(EdgeColumns.NEW_NODE_FLAGS, withTargetFlags)
              .where(EdgeColumns.NEW_NODE_FLAGS, bits -> bits != EdgeColumns.NOT_A_TARGET);
    } else {
      rows = adds.where(RowBlock.TIME, time -> time >= graph.trainFrom());
      rows = rows.with(EdgeColumns.LATER_NODES, Column.constant(rows.size(), 0));
    }
    Column unused = Column.constant(rows.size(), 0);
    return rows.with(EdgeColumns.WEIGHT, unused).with(EdgeColumns.DST_ORDINAL, unused);
  }

  @Override
  public PanePreparer newPreparer(StateStore store) {
    return graph.hasTemporalNegatives()
        ? new NodeAppearances(graph, store)
        : Feed.super.newPreparer(store);
  }
}
