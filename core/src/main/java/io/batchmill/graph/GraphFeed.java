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
import java.util.ArrayList;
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
    return settings
        .splits()
        .addFieldTo(
            new FieldNames(
                List.of("src", "dst", "relation", "op", "weight", "time", "id"),
                List.of("src", "dst")));
  }

  /** Returns the id space of the relations, then one for each node type if their ids are dense. */
  @Override
  public List<IdSpace> idSpaces() {
    Map<String, Integer> declared = new LinkedHashMap<>();
    graph.schema().declared().forEach(relation -> declared.put(relation.name(), declared.size()));
    List<IdSpace> spaces =
        new ArrayList<>(
            List.of(
                IdSpace.unlimited(RELATION_SPACE, IdSpace.Audience.READERS_AND_ROWS, declared)));
    for (int type = 0; graph.numbersNodes() && type < graph.schema().nodeTypes().size(); type++) {
      String name = "node:" + graph.schema().nodeTypes().get(type);
      spaces.add(IdSpace.unlimited(name, IdSpace.Audience.READERS, Map.of()));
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
              .with(EdgeColumns.SRC, ids.lookUp(block.column(EdgeColumns.SRC_KEY)))
              .with(EdgeColumns.DST, ids.lookUp(block.column(EdgeColumns.DST_KEY)));
    }
    Column unused = Column.constant(edges.size(), 0);
    edges = edges.with(EdgeColumns.SRC_KEY, unused).with(EdgeColumns.DST_KEY, unused);
    for (int numbered :
        graph.numbersNodes()
            ? List.of(EdgeColumns.RELATION, EdgeColumns.SRC, EdgeColumns.DST)
            : List.of(EdgeColumns.RELATION)) {
      edges =
          edges.column(numbered).min() == BlockIds.ABSENT
              ? edges.where(numbered, id -> id != BlockIds.ABSENT)
              : edges;
    }
    return edges;
  }

  /** Returns the rows that the planner needs, with 0 in the columns that only updates use. */
  public Table targets(Table edges) {
    Table rows =
        edges
            .where(EdgeColumns.OPERATION, operation -> operation == EdgeUpdates.ADD)
            .where(RowBlock.TIME, time -> time >= graph.trainFrom());
    return rows.with(EdgeColumns.WEIGHT, Column.constant(rows.size(), 0));
  }
}
