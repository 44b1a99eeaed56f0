package io.batchmill.graph;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.FeedLimit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lists the id spaces of a graph feed, and replaces the keys of its rows by their ids. */
final class GraphIdSpaces {
  static final int RELATIONS = 0;

  private GraphIdSpaces() {}

  static int ofNodes(int type) {
    return 1 + type;
  }

  /** Returns the spaces of the relations, of dense nodes, of dense labels and of feature counts. */
  static List<IdSpace> of(GraphSettings graph) {
    Map<String, Integer> declared = new LinkedHashMap<>();
    graph.schema().declared().forEach(relation -> declared.put(relation.name(), declared.size()));
    List<IdSpace> spaces =
        new ArrayList<>(
            List.of(
                IdSpace.unlimited(
                    GraphFeed.RELATION_SPACE, IdSpace.Audience.READERS_AND_ROWS, declared)));
    if (graph.numbersNodes()) {
      graph
          .schema()
          .nodeTypes()
          .forEach(
              type ->
                  spaces.add(
                      IdSpace.unlimited("node:" + type, IdSpace.Audience.READERS, Map.of())));
    }
    if (graph.targets().haveDenseLabels()) {
      spaces.add(IdSpace.unlimited(GraphFeed.LABEL_SPACE, IdSpace.Audience.READERS, Map.of()));
    }
    graph
        .features()
        .ofNodes()
        .forEach(input -> spaces.add(IdSpace.ofListLength(input.width().space())));
    if (graph.features().ofEdges() != null) {
      spaces.add(IdSpace.ofListLength(graph.features().ofEdges().space()));
    }
    return spaces;
  }

  static int indexOf(GraphSettings graph, String space) {
    return of(graph).stream().map(IdSpace::name).toList().indexOf(space);
  }

  /** Also drops each delete that names an unknown relation or node, as it has nothing to remove. */
  static Table replaceKeys(GraphSettings graph, Table block, BlockIds ids) {
    FeedLimit.RELATIONS.check(ids.dictionary().size(GraphFeed.RELATION_SPACE));
    FeedLimit.CLASSES.check(ids.dictionary().size(GraphFeed.LABEL_SPACE));
    // A block has the rows of only one input.
    long operation = block.column(EdgeColumns.OPERATION).max();
    boolean isOfNodes =
        operation == EdgeColumns.FEATURES
            || (operation == EdgeColumns.TARGET && graph.predictsNodes());
    Table rows = block;
    if (graph.schema().declared().isEmpty() && !isOfNodes) {
      rows = rows.with(EdgeColumns.RELATION, ids.lookUp(block.column(EdgeColumns.RELATION)));
    }
    if (graph.numbersNodes()) {
      rows =
          rows.with(EdgeColumns.SRC, ids.lookUp(block.column(EdgeColumns.SRC_KEY)))
              .with(EdgeColumns.DST, ids.lookUp(block.column(EdgeColumns.DST_KEY)));
    }
    if (graph.targets().haveDenseLabels()
        && (graph.targets().areSeparate()
            ? operation == EdgeColumns.TARGET
            : EdgeColumns.isUpdate(operation))) {
      Column keys = block.column(EdgeColumns.LABEL);
      rows =
          rows.with(
              EdgeColumns.LABEL,
              Column.of(
                  block.size(),
                  row ->
                      EdgeColumns.hasFlag(block, row, EdgeColumns.UNLABELLED)
                          ? 0
                          : ids.ids()[keys.getInt(row)]));
    }
    Column unused = Column.constant(rows.size(), 0);
    rows = rows.with(EdgeColumns.SRC_KEY, unused).with(EdgeColumns.DST_KEY, unused);
    for (int numbered :
        graph.numbersNodes()
            ? List.of(EdgeColumns.RELATION, EdgeColumns.SRC, EdgeColumns.DST)
            : List.of(EdgeColumns.RELATION)) {
      rows =
          rows.column(numbered).min() == BlockIds.ABSENT
              ? rows.where(numbered, id -> id != BlockIds.ABSENT)
              : rows;
    }
    return rows;
  }
}
