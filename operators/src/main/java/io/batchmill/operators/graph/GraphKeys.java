package io.batchmill.operators.graph;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Rules;
import io.batchmill.feed.FeedSettings;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.Schema;
import io.batchmill.input.Rejection;
import io.batchmill.operators.feed.FeedKeys;
import io.batchmill.operators.settings.Section;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the keys of a graph feed. */
public final class GraphKeys {
  private static final int MOST_HOPS = 8;
  private static final int MOST_PAIRS = 1 << 22;

  private enum Field {
    ID,
    WEIGHT,
    TIME
  }

  private GraphKeys() {}

  public static GraphFeed read(FeedSettings settings, Section feed) {
    if (settings.remainder() == FeedSettings.Remainder.CARRY) {
      throw feed.error("remainder", "carry is for text and labelled feeds; use emit or drop");
    }
    feed.explain("relations", "Names, each with `src`, `dst` and `reverse`", "`discovered`");
    feed.explain(
        "fanouts", "Up to " + MOST_HOPS + " numbers from -1, or such a list per relation", "`[]`");
    feed.explain("exclude", "`pair`, `id`, `none`", "`pair` with `visibility: window`, else `id`");

    feed.explain("train-from", "A time", "");
    Schema schema = schema(feed);
    GraphSettings.Visibility visibility =
        feed.choice("visibility", GraphSettings.Visibility.WINDOW);
    GraphSettings graph =
        new GraphSettings(
            schema,
            fanouts(feed, schema),
            feed.flag("undirected", false),
            feed.choice("node-ids", GraphSettings.NodeIds.AS_IS),
            feed.choice("duplicates", Rules.Duplicates.KEEP),
            feed.choice(
                "exclude",
                visibility == GraphSettings.Visibility.WINDOW
                    ? GraphSettings.Exclude.PAIR
                    : GraphSettings.Exclude.ID),
            feed.integer("negatives", 0, 0, 10_000),
            feed.choice("strategy", GraphSettings.Strategy.UNIFORM),
            visibility,
            FeedKeys.millisOrForever(feed, "retention").orElse(Rules.FOREVER),
            trainFrom(settings, feed),
            feed.choices("edge-fields", Field.class).stream()
                .map(field -> EdgeField.valueOf(field.name()))
                .collect(Collectors.toUnmodifiableSet()),
            feed.integer("shards", 64, 1, 32_768));
    if (settings.batchSize() * (1L + graph.negatives()) > MOST_PAIRS) {
      throw feed.error(
          "batch-size",
          "times (1 + negatives), the pairs in a batch, must be at most " + MOST_PAIRS);
    }
    if (graph.isTemporal() && graph.duplicates() != Rules.Duplicates.KEEP) {
      throw feed.error("duplicates", "must be keep with visibility: before-target");
    }
    if (settings.windows().isAll() && graph.retention() != Rules.FOREVER) {
      throw feed.error(
          "retention", "counts back from a window's start, so it needs a window other than all");
    }
    if (settings.windows().isAll() && visibility == GraphSettings.Visibility.BEFORE_WINDOW) {
      throw feed.error(
          "visibility", "before-window shows no edges when the window is all; set a window");
    }
    return new GraphFeed(settings, graph);
  }

  private static long trainFrom(FeedSettings settings, Section feed) {
    try {
      return feed.has("train-from")
          ? settings.times().parse(feed.requiredText("train-from"))
          : Long.MIN_VALUE;
    } catch (Rejection e) {
      throw feed.error("train-from", e.reason());
    }
  }

  /** Fanouts per relation declare the relations, unless {@code relations} does. */
  private static Schema schema(Section feed) {
    Section section =
        feed.is("relations", "discovered") ? new Section(Map.of()) : feed.section("relations");
    List<String> types = new ArrayList<>();
    List<Schema.Relation> relations = new ArrayList<>();
    Set<String> names = new HashSet<>(section.keys());
    for (String name : section.keys()) {
      Section relation = section.section(name);
      int src = type(types, relation.text("src").orElse(Schema.DEFAULT_TYPE));
      int dst = type(types, relation.text("dst").orElse(Schema.DEFAULT_TYPE));
      Optional<String> reverse = relation.text("reverse");
      int id = relations.size();
      relations.add(
          new Schema.Relation(name, src, dst, reverse.isPresent() ? id + 1 : Schema.NONE, false));
      if (reverse.isPresent()) {
        if (!names.add(reverse.get())) {
          throw relation.error(
              "reverse",
              "'"
                  + reverse.get()
                  + "' is taken; a reverse relation is made for you, and needs a name of its own");
        }
        relations.add(new Schema.Relation(reverse.get(), dst, src, id, true));
      }
    }
    if (relations.isEmpty()) {
      types.add(Schema.DEFAULT_TYPE);
      if (feed.isSection("fanouts")) {
        feed.section("fanouts")
            .keys()
            .forEach(name -> relations.add(new Schema.Relation(name, 0, 0, Schema.NONE, false)));
      }
    }
    return new Schema(types, relations);
  }

  private static int type(List<String> types, String name) {
    if (!types.contains(name)) {
      types.add(name);
    }
    return types.indexOf(name);
  }

  private static Fanouts fanouts(Section feed, Schema schema) {
    if (!feed.isSection("fanouts")) {
      return new Fanouts(false, List.of(hops(feed, "fanouts")));
    }
    Section section = feed.section("fanouts");
    List<List<Integer>> lists = new ArrayList<>();
    for (Schema.Relation relation : schema.declared()) {
      if (!section.has(relation.name())) {
        throw section.missing(relation.name(), "every relation needs a list; zeros leave it out");
      }
      lists.add(hops(section, relation.name()));
      if (lists.get(0).size() != lists.get(lists.size() - 1).size()) {
        throw section.error(relation.name(), "every relation needs the same number of hops");
      }
    }
    return lists.isEmpty() ? Fanouts.of() : new Fanouts(true, lists);
  }

  private static List<Integer> hops(Section section, String key) {
    int[] fanouts = section.integers(key, Fanouts.ALL, 1_000_000);
    if (fanouts.length > MOST_HOPS) {
      throw section.error(key, "may have at most " + MOST_HOPS + " hops");
    }
    return Arrays.stream(fanouts).boxed().toList();
  }
}
