package io.batchmill.graph;

import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.InputDefinition;
import io.batchmill.feed.Splits;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Validates a record of the input of targets, and writes it as a row of {@link EdgeColumns}. */
final class TargetReader implements Feed.RowReader {
  private final GraphSettings graph;
  private final TargetSettings targets;
  private final FeedSettings settings;
  private final TimestampUnit timeUnit;
  private final long firstPosition;
  private final NodeReader nodes;
  private final RelationReader relations;
  private final SplitChooser splitChooser;
  private final TargetLabelReader labels;
  private final @Nullable FeatureReader featureReader;

  TargetReader(GraphFeed feed, InputDefinition input) {
    this.graph = feed.graph();
    this.targets = graph.targets();
    this.settings = feed.settings();
    this.timeUnit = input.timeUnit();
    this.firstPosition = input.firstPosition(feed.inputs().size());
    this.nodes = new NodeReader(feed);
    this.relations = new RelationReader(graph.schema(), true);
    this.splitChooser = new SplitChooser(settings.splits(), nodes);
    this.labels = new TargetLabelReader(feed);
    this.featureReader =
        feed.batchesHaveLists()
            ? new FeatureReader(feed, Objects.requireNonNull(graph.features().ofEdges()))
            : null;
  }

  static FieldNames fieldNames(GraphFeed feed) {
    List<String> ends = feed.graph().predictsNodes() ? List.of("node") : List.of("src", "dst");
    List<String> all = new ArrayList<>(ends);
    if (!feed.graph().predictsNodes()) {
      all.add("relation");
    }
    all.addAll(List.of("label", "time", "id"));
    all.addAll(TargetSettings.AS_OF_SPELLINGS);
    if (feed.batchesHaveLists()) {
      all.add("features");
    }
    boolean isLink = feed.graph().targets().task() == TargetSettings.Task.LINK;
    return feed.settings()
        .splits()
        .addFieldTo(new FieldNames(all, ends, isLink ? Set.of("label") : Set.of()));
  }

  @Override
  public long timeIfAbsent(Fields fields) throws Rejection {
    return givenAsOf(fields).orElse(0);
  }

  private OptionalLong givenAsOf(Fields fields) throws Rejection {
    String text = null;
    for (String field : TargetSettings.AS_OF_SPELLINGS) {
      text = text == null ? fields.text(field) : text;
    }
    try {
      return text == null ? OptionalLong.empty() : OptionalLong.of(timeUnit.parse(text));
    } catch (Rejection e) {
      throw new Rejection(e.reason().replaceFirst("'time'", "'as-of'"));
    }
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    RelationReader.Relation relation =
        graph.predictsNodes() ? new RelationReader.Relation(0, null) : relation(fields);
    NodeReader.Node src =
        graph.predictsNodes()
            ? nodes.read(fields, "node", targets.nodeType(), counts)
            : nodes.read(fields, "src", graph.schema().srcType(relation.id()), counts);
    NodeReader.Node dst =
        graph.predictsNodes()
            ? src
            : nodes.read(fields, "dst", graph.schema().dstType(relation.id()), counts);
    OptionalLong givenAsOf = givenAsOf(fields);
    if (givenAsOf.isPresent()) {
      checkAsOf(givenAsOf.getAsLong(), block);
    }
    long asOf = givenAsOf.orElse(block.time());
    OptionalLong id = RowFields.id(fields);
    float[] features =
        featureReader == null ? FeatureReader.NONE : featureReader.read(fields, false, counts);
    block.set(
        EdgeColumns.LABEL, targets.labelled() && !targets.haveValues() ? linkLabel(fields) : 0);
    int split = splitChooser.choose(fields, src, graph.predictsNodes() ? null : dst, asOf, counts);
    String label = targets.haveValues() ? labels.read(fields, counts) : null;
    if ((targets.haveValues() && label == null) || asOf < graph.trainFrom()) {
      return false;
    } else if (isKnownTooLate(split, block.time())) {
      counts.add("late_labels", 1);
      return false;
    }
    if (label != null) {
      labels.write(label, split, block, counts);
    }
    if (featureReader != null) {
      featureReader.write(features, block);
    }
    block.set(EdgeColumns.OPERATION, EdgeColumns.TARGET);
    block.set(RowBlock.SPLIT, split);
    block.set(EdgeColumns.ID, id.orElse(block.position() - firstPosition));
    block.set(EdgeColumns.AS_OF, asOf);
    block.set(
        EdgeColumns.FLAGS,
        (id.isPresent() ? EdgeColumns.GAVE_ID : 0)
            | (givenAsOf.isPresent() ? EdgeColumns.GAVE_AS_OF : 0));
    relation.write(block, true);
    src.write(block, EdgeColumns.SRC, EdgeColumns.SRC_KEY, true);
    dst.write(block, EdgeColumns.DST, EdgeColumns.DST_KEY, true);
    block.endRow();
    counts.add(GraphFeed.TARGET_ROWS, 1);
    counts.add(DiagnosticCounts.UNNAMED_TARGETS, relation.isDefault() ? 1 : 0);
    return true;
  }

  private RelationReader.Relation relation(Fields fields) throws Rejection {
    RelationReader.Relation relation = relations.read(fields);
    if (graph.schema().isContext(relation.id())) {
      throw new Rejection(
          "the relation "
              + Rejection.quote(graph.schema().declared().get(relation.id()).name())
              + " has targets: false");
    }
    return relation;
  }

  private void checkAsOf(long asOf, RowBlockBuilder block) throws Rejection {
    long windowStart = settings.windows().start(block.tick());
    if (!graph.isTemporal()) {
      throw new Rejection(
          "'as-of' needs visibility: before-target; to ignore it, set input.fields: {as-of: null}");
    } else if (asOf > block.time()) {
      throw new Rejection(
          "'as-of' is %s, which is after the target's time, %s"
              .formatted(Instant.ofEpochMilli(asOf), Instant.ofEpochMilli(block.time())));
    } else if (!settings.windows().isGlobal() && asOf < windowStart - targets.history()) {
      throw new Rejection(
          "'as-of' is %s, which is more than history before its window's start, %s; it needs a history of %d s"
              .formatted(
                  Instant.ofEpochMilli(asOf),
                  Instant.ofEpochMilli(windowStart),
                  (windowStart - asOf + 999) / 1000));
    }
  }

  /** No model that was trained before the next split began could have known such a label. */
  private boolean isKnownTooLate(int split, long time) {
    Splits splits = settings.splits();
    return targets.labelled()
        && splits.goByTime()
        && split == splits.train()
        && splits.at(time) != split;
  }

  private static int linkLabel(Fields fields) throws Rejection {
    String label = fields.text("label");
    if (label == null || label.matches("(?i)1([.,]0*)?|true")) {
      return 1;
    } else if (label.matches("(?i)0([.,]0*)?|false")) {
      return 0;
    }
    throw new Rejection(
        "'label' is "
            + Rejection.quote(label)
            + ", and that of a link is 1, or 0 for a negative; for other labels, set task: edge");
  }
}
