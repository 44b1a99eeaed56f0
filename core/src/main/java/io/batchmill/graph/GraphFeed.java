package io.batchmill.graph;

import io.batchmill.adjacency.Updates;
import io.batchmill.dictionary.Ids;
import io.batchmill.dictionary.Space;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.Tally;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Limit;
import io.batchmill.state.Store;
import io.batchmill.window.Rows;
import io.batchmill.wire.Column;
import io.batchmill.wire.Table;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Edge updates to link-prediction batches. A row is one add or delete. */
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

  /** The relations, then each node type if nodes are numbered. */
  @Override
  public List<Space> spaces() {
    Map<String, Integer> declared = new LinkedHashMap<>();
    graph.schema().declared().forEach(relation -> declared.put(relation.name(), declared.size()));
    List<Space> spaces =
        new ArrayList<>(
            List.of(Space.unlimited(RELATION_SPACE, Space.Audience.READERS_AND_ROWS, declared)));
    for (int type = 0; graph.numbersNodes() && type < graph.schema().nodeTypes().size(); type++) {
      String name = graph.nodeSpace(type);
      spaces.add(
          Space.unlimited(
              name,
              graph.nodeIds() == GraphSettings.NodeIds.DENSE
                  ? Space.Audience.READERS
                  : Space.Audience.NONE,
              Map.of()));
    }
    return spaces;
  }

  @Override
  public int columns() {
    return Edges.COLUMNS;
  }

  @Override
  public int lists() {
    return 0;
  }

  @Override
  public Reader newReader() {
    return new EdgeReader(settings, graph);
  }

  /** A delete that names an unknown relation or node has nothing to remove, and ends here. */
  @Override
  public Table resolve(Table block, Ids ids, Tally tally) {
    Limit.RELATIONS.check(ids.excerpt().size(RELATION_SPACE));
    Table edges = block;
    if (graph.schema().declared().isEmpty()) {
      edges = edges.with(Edges.RELATION, ids.of(block.column(Edges.RELATION)));
    }
    if (graph.numbersNodes()) {
      edges =
          edges
              .with(Edges.INTRODUCES, introductions(block, ids))
              .with(Edges.SRC_ORDINAL, ids.of(block.column(Edges.SRC_ORDINAL)))
              .with(Edges.DST_ORDINAL, ids.of(block.column(Edges.DST_ORDINAL)));
    }
    if (graph.nodeIds() == GraphSettings.NodeIds.DENSE) {
      edges =
          edges
              .with(Edges.SRC, edges.column(Edges.SRC_ORDINAL))
              .with(Edges.DST, edges.column(Edges.DST_ORDINAL));
    }
    for (int numbered : new int[] {Edges.RELATION, Edges.SRC_ORDINAL, Edges.DST_ORDINAL}) {
      edges =
          edges.column(numbered).min() == Ids.ABSENT
              ? edges.where(numbered, id -> id != Ids.ABSENT)
              : edges;
    }
    return edges;
  }

  private static Column introductions(Table block, Ids ids) {
    BitSet unintroduced = new BitSet(ids.ids().length);
    Arrays.stream(ids.added()).forEach(unintroduced::set);
    int[] flags = new int[block.size()];
    for (int row : unintroduced.isEmpty() ? new int[0] : Rows.inputOrder(block)) {
      if (block.column(Edges.OPERATION).get(row) == Updates.ADD) {
        flags[row] |=
            take(unintroduced, block.column(Edges.SRC_ORDINAL).getInt(row)) ? Edges.NEW_SRC : 0;
        flags[row] |=
            take(unintroduced, block.column(Edges.DST_ORDINAL).getInt(row)) ? Edges.NEW_DST : 0;
      }
    }
    return Column.of(flags);
  }

  private static boolean take(BitSet keys, int key) {
    boolean present = keys.get(key);
    if (present) {
      keys.clear(key);
    }
    return present;
  }

  /** The rows that the planner needs, without the columns that only updates do. */
  public Table targets(Table edges) {
    Table adds = edges.where(Edges.OPERATION, operation -> operation == Updates.ADD);
    Table rows;
    if (graph.timesNegatives()) {
      Column times = adds.column(Rows.TIME);
      Column flags = adds.column(Edges.INTRODUCES);
      Column marked =
          Column.of(
              adds.size(),
              row -> flags.get(row) | (times.get(row) < graph.trainFrom() ? Edges.NO_TARGET : 0));
      rows =
          adds.with(Edges.INTRODUCES, marked)
              .where(Edges.INTRODUCES, marks -> marks != Edges.NO_TARGET);
    } else {
      rows = adds.where(Rows.TIME, time -> time >= graph.trainFrom());
      rows = rows.with(Edges.LATER_NODES, Column.constant(rows.size(), 0));
    }
    Column unused = Column.constant(rows.size(), 0);
    return rows.with(Edges.WEIGHT, unused).with(Edges.DST_ORDINAL, unused);
  }

  @Override
  public Preparer newPreparer(Store memory) {
    return graph.timesNegatives()
        ? new NodeAppearances(graph, memory)
        : Feed.super.newPreparer(memory);
  }
}
