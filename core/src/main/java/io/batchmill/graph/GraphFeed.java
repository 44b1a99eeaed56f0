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
import io.batchmill.feed.InputDefinition;
import io.batchmill.input.FieldNames;
import io.batchmill.input.TimestampUnit;
import io.batchmill.labelled.Balance;
import io.batchmill.labelled.ClassBalancer;
import io.batchmill.state.StateStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The {@link Feed} that turns edges, node features and targets into batches of subgraphs. */
public record GraphFeed(FeedSettings settings, GraphSettings graph) implements Feed {
  public static final String RELATION_SPACE = "relation";
  public static final String LABEL_SPACE = "label";

  /** The counts of the rows that were accepted from the inputs of targets and of node features. */
  public static final String TARGET_ROWS = "target_rows";

  public static final String FEATURE_ROWS = "feature_rows";

  @Override
  public String kind() {
    return "graph";
  }

  @Override
  public FieldNames fieldNames() {
    List<String> all =
        new ArrayList<>(List.of("src", "dst", "relation", "op", "weight", "time", "id"));
    boolean areTargets = !graph.targets().areSeparate();
    if (graph.features().onEdges()) {
      all.add("features");
    }
    if (areTargets && graph.targets().task() == TargetSettings.Task.EDGE) {
      all.add("label");
    }
    FieldNames names = new FieldNames(all, List.of("src", "dst"));
    return areTargets ? settings.splits().addFieldTo(names) : names;
  }

  /** Returns the input of edges, then those of node features by type, then that of targets. */
  @Override
  public List<InputDefinition> inputs() {
    List<InputDefinition> inputs = new ArrayList<>();
    inputs.add(
        new InputDefinition(
            0,
            InputDefinition.MAIN,
            fieldNames(),
            settings.timeUnit(),
            !graph.targets().areSeparate()));
    for (FeatureSettings.OfNodes features : graph.features().ofNodes()) {
      List<String> path =
          List.of(FeatureOptions.KEY, graph.schema().nodeTypes().get(features.type()));
      inputs.add(
          new InputDefinition(
              inputs.size(), path, NodeFeatureReader.FIELD_NAMES, features.timeUnit(), false));
    }
    TimestampUnit ofTargets = graph.targets().timeUnit();
    if (ofTargets != null) {
      inputs.add(
          new InputDefinition(
              inputs.size(),
              List.of(TargetOptions.KEY),
              TargetReader.fieldNames(this),
              ofTargets,
              true));
    }
    return inputs;
  }

  @Override
  public List<IdSpace> idSpaces() {
    return GraphIdSpaces.of(graph);
  }

  @Override
  public int columnCount() {
    return graph.hasTaskColumns() ? EdgeColumns.COLUMNS_WITH_TASKS : EdgeColumns.COLUMNS;
  }

  /** The only list holds features, as the bits of floats. */
  @Override
  public int listColumnCount() {
    return graph.features().onNodes() || graph.features().onEdges() ? 1 : 0;
  }

  /** A link's own features would tell it from a negative, so only edge labels come with them. */
  @Override
  public boolean batchesHaveLists() {
    return graph.features().onEdges() && graph.targets().task() == TargetSettings.Task.EDGE;
  }

  @Override
  public RowReader newReader() {
    return new EdgeReader(this);
  }

  @Override
  public RowReader newReader(InputDefinition input) {
    if (input.index() == 0) {
      return newReader();
    }
    return input.makesBatches()
        ? new TargetReader(this, input)
        : new NodeFeatureReader(this, graph.features().ofNodes().get(input.index() - 1));
  }

  @Override
  public Table replaceKeysWithIds(Table block, BlockIds ids, Counts counts) {
    return FeatureWidthCheck.keepFitting(
        this, GraphIdSpaces.replaceKeys(graph, block, ids), ids.dictionary(), counts);
  }

  @Override
  public PanePreparer newPreparer(StateStore store) {
    Balance balance = graph.targets().balance();
    if (balance == Balance.OFF) {
      return PanePreparer.NONE;
    }
    return (pane, counts) -> {
      // Labels that are their own ids may be any long, so the classes are their ranks.
      Column labels = pane.table().column(EdgeColumns.LABEL);
      long[] classes = Arrays.stream(labels.toLongs()).distinct().sorted().toArray();
      return ClassBalancer.balance(
          settings,
          balance,
          pane,
          Column.of(labels.size(), row -> Arrays.binarySearch(classes, labels.get(row))),
          counts);
    };
  }

  /**
   * Whether the adds of a held-out pair are no neighbours. They are if splits go by time, and if
   * what is held out is a label that comes apart from them.
   */
  public boolean holdsOutEdges() {
    return settings.splits().names().size() > 1
        && !settings.splits().goByTime()
        && (graph.targets().task() == TargetSettings.Task.LINK || !graph.targets().areSeparate());
  }

  /** Returns the rows that the planner needs, without what only updates use. */
  public Table targets(Table all) {
    int wanted = graph.targets().areSeparate() ? EdgeColumns.TARGET : EdgeUpdates.ADD;
    Table rows =
        (batchesHaveLists() ? all : all.withLists(List.of()))
            .where(EdgeColumns.OPERATION, operation -> operation == wanted)
            .where(RowBlock.TIME, time -> time >= graph.trainFrom());
    if (!graph.targets().areSeparate()) {
      rows =
          rows.where(EdgeColumns.RELATION, relation -> !graph.schema().isContext((int) relation));
    }
    if (graph.hasTaskColumns()) {
      rows = rows.where(EdgeColumns.FLAGS, flags -> (flags & EdgeColumns.UNLABELLED) == 0);
    }
    return rows.with(EdgeColumns.WEIGHT, Column.constant(rows.size(), 0));
  }
}
