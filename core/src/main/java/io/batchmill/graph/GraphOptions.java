package io.batchmill.graph;

import io.batchmill.adjacency.AdjacencySettings;
import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Retention;
import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads and validates the job-file options of a graph feed. */
public final class GraphOptions {
  private static final int MAX_HOPS = 8;

  private enum Field {
    ID,
    WEIGHT,
    TIME,
    FEATURES
  }

  private GraphOptions() {}

  /** The paths of a graph feed's inputs other than {@code input}. */
  public static List<List<String>> otherInputs(OptionReader feed) {
    List<List<String>> paths = new ArrayList<>();
    feed.mapping(FeatureOptions.KEY).keys().stream()
        .filter(feed.mapping(FeatureOptions.KEY)::isMapping)
        .forEach(type -> paths.add(List.of(FeatureOptions.KEY, type)));
    if (feed.has(TargetOptions.KEY)) {
      paths.add(List.of(TargetOptions.KEY));
    }
    return paths;
  }

  public static GraphFeed read(FeedSettings common, OptionReader feed) {
    if (common.remainder() == FeedSettings.Remainder.CARRY) {
      throw feed.error("remainder", "carry is for text and labelled feeds; use emit or drop");
    }
    feed.describe(
        "relations",
        "Names, each with `src`, `dst`, `reverse`, `retention` and `targets`",
        "`discovered`");
    feed.describe(
        "fanouts", "Up to " + MAX_HOPS + " numbers from -1, or such a list per relation", "`[]`");
    feed.describe(
        "exclude",
        "`pair`, `id`, `none`",
        "`pair` with `visibility: window` and for `targets` without `as-of`, else `id`");

    feed.describe("train-from", "A time", "");
    GraphSchema schema = schema(feed);
    GraphSettings.Visibility visibility =
        feed.choice("visibility", GraphSettings.Visibility.WINDOW);
    boolean temporal = visibility == GraphSettings.Visibility.BEFORE_TARGET;
    TargetSettings targets = TargetOptions.read(feed, schema, temporal);
    FeedSettings settings = common.with(TargetOptions.splits(common, feed, targets, visibility));
    Set<Field> edgeFields = feed.choices("edge-fields", Field.class);
    GraphSettings graph =
        new GraphSettings(
            schema,
            fanouts(feed, schema),
            feed.flag("undirected", false),
            feed.choice("node-ids", GraphSettings.NodeIds.AS_IS),
            feed.choice("duplicates", AdjacencySettings.Duplicates.KEEP),
            feed.choice(
                "exclude",
                visibility == GraphSettings.Visibility.WINDOW || targets.areSeparate()
                    ? GraphSettings.Exclude.PAIR
                    : GraphSettings.Exclude.ID),
            NegativeOptions.read(settings, feed, targets, temporal),
            feed.choice("strategy", GraphSettings.Strategy.UNIFORM),
            visibility,
            retention(feed, schema),
            feed.has("train-from")
                ? TargetOptions.time(settings, feed, targets, feed, "train-from")
                : Long.MIN_VALUE,
            edgeFields.stream()
                .filter(field -> field != Field.FEATURES)
                .map(field -> EdgeField.valueOf(field.name()))
                .collect(Collectors.toUnmodifiableSet()),
            feed.integer("shards", 64, 1, 32_768),
            targets,
            FeatureOptions.read(feed, schema, edgeFields.contains(Field.FEATURES)),
            FeedOptions.millisOrForever(feed, "look-back").orElse(Retention.FOREVER),
            feed.flag("share-source", false),
            feed.choice("edge-layout", GraphSettings.EdgeLayout.COO));
    if (!temporal && (graph.lookBack() != Retention.FOREVER || graph.sharesSources())) {
      throw feed.error(
          graph.sharesSources() ? "share-source" : "look-back", "needs visibility: before-target");
    }
    if (graph.sharesSources() && targets.task() != TargetSettings.Task.LINK) {
      throw feed.error("share-source", "is for task: link");
    }
    if (graph.sharesSources() && graph.exclude() == GraphSettings.Exclude.PAIR) {
      throw feed.error(
          "share-source",
          "needs exclude: id or none, since each pair hides other edges of the source under exclude: pair");
    }
    if (!graph.predictsNodes()
        && !schema.declared().isEmpty()
        && schema.declared().stream().allMatch(GraphSchema.Relation::context)) {
      throw feed.error("relations", "all have targets: false, which leaves nothing to predict");
    }
    if (graph.isTemporal() && graph.duplicates() != AdjacencySettings.Duplicates.KEEP) {
      throw feed.error("duplicates", "must be keep with visibility: before-target");
    }
    if (settings.windows().isGlobal() && graph.retention().isLimited()) {
      throw feed.error(
          "retention", "counts back from a window's start, so it needs a window other than all");
    }
    if (settings.windows().isGlobal() && visibility == GraphSettings.Visibility.BEFORE_WINDOW) {
      throw feed.error(
          "visibility", "before-window shows no edges when the window is all; set a window");
    }
    return new GraphFeed(settings, graph);
  }

  /** A relation's own retention overrides the feed's, and holds for its reverse too. */
  private static Retention retention(OptionReader feed, GraphSchema schema) {
    long ofFeed = FeedOptions.millisOrForever(feed, "retention").orElse(Retention.FOREVER);
    List<Long> ofRelations = new ArrayList<>();
    OptionReader declared = declaredRelations(feed);
    for (GraphSchema.Relation relation : schema.declared()) {
      if (relation.derived()) {
        ofRelations.add(ofRelations.get(relation.reverse()));
      } else if (declared.has(relation.name())
          && declared.mapping(relation.name()).has("retention")) {
        ofRelations.add(
            FeedOptions.millisOrForever(declared.mapping(relation.name()), "retention")
                .orElse(Retention.FOREVER));
      } else {
        ofRelations.add(ofFeed);
      }
    }
    return new Retention(ofRelations, ofRelations.isEmpty() ? ofFeed : Retention.FOREVER);
  }

  private static OptionReader declaredRelations(OptionReader feed) {
    return feed.isKeyword("relations", "discovered")
        ? new OptionReader(Map.of())
        : feed.mapping("relations");
  }

  /** Reads the schema from {@code relations} or, without that, from the keys of {@code fanouts}. */
  private static GraphSchema schema(OptionReader feed) {
    OptionReader options = declaredRelations(feed);
    List<String> types = new ArrayList<>();
    List<GraphSchema.Relation> relations = new ArrayList<>();
    Set<String> names = new HashSet<>(options.keys());
    for (String name : options.keys()) {
      OptionReader relation = options.mapping(name);
      int src = type(types, relation.text("src").orElse(GraphSchema.DEFAULT_TYPE));
      int dst = type(types, relation.text("dst").orElse(GraphSchema.DEFAULT_TYPE));
      Optional<String> reverse = relation.text("reverse");
      boolean context = !relation.flag("targets", true);
      int id = relations.size();
      relations.add(
          new GraphSchema.Relation(
              name, src, dst, reverse.isPresent() ? id + 1 : GraphSchema.NONE, false, context));
      if (reverse.isPresent()) {
        if (!names.add(reverse.get())) {
          throw relation.error(
              "reverse",
              "'"
                  + reverse.get()
                  + "' is taken; a reverse relation is made for you, and needs a name of its own");
        }
        relations.add(new GraphSchema.Relation(reverse.get(), dst, src, id, true, context));
      }
    }
    if (relations.isEmpty()) {
      types.add(GraphSchema.DEFAULT_TYPE);
      if (feed.isMapping("fanouts")) {
        feed.mapping("fanouts")
            .keys()
            .forEach(
                name ->
                    relations.add(
                        new GraphSchema.Relation(name, 0, 0, GraphSchema.NONE, false, false)));
      }
    }
    return new GraphSchema(types, relations);
  }

  private static int type(List<String> types, String name) {
    if (!types.contains(name)) {
      types.add(name);
    }
    return types.indexOf(name);
  }

  private static Fanouts fanouts(OptionReader feed, GraphSchema schema) {
    if (!feed.isMapping("fanouts")) {
      return new Fanouts(false, List.of(hops(feed, "fanouts")));
    }
    OptionReader options = feed.mapping("fanouts");
    List<List<Integer>> lists = new ArrayList<>();
    for (GraphSchema.Relation relation : schema.declared()) {
      if (!options.has(relation.name())) {
        throw options.missing(relation.name(), "every relation needs a list; zeros leave it out");
      }
      lists.add(hops(options, relation.name()));
      if (lists.get(0).size() != lists.get(lists.size() - 1).size()) {
        throw options.error(relation.name(), "every relation needs the same number of hops");
      }
    }
    return lists.isEmpty() ? new Fanouts(false, List.of(List.of())) : new Fanouts(true, lists);
  }

  private static List<Integer> hops(OptionReader options, String key) {
    int[] fanouts = options.integers(key, Fanouts.ALL, 1_000_000);
    if (fanouts.length > MAX_HOPS) {
      throw options.error(key, "may have at most " + MAX_HOPS + " hops");
    }
    return Arrays.stream(fanouts).boxed().toList();
  }
}
