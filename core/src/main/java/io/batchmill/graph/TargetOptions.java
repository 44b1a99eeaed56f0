package io.batchmill.graph;

import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.Splits;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.labelled.Balance;
import io.batchmill.labelled.LabelEncoding;
import io.batchmill.labelled.LabelFilter;
import io.batchmill.labelled.LabelledOptions;
import io.batchmill.options.OptionReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Reads the keys that say what a graph feed predicts, and how its targets are split. */
final class TargetOptions {
  static final String KEY = "targets";

  private TargetOptions() {}

  static TargetSettings read(OptionReader feed, GraphSchema schema, boolean temporal) {
    feed.describe(KEY, "The keys of `input`, and `node-type`", "The adds");
    TargetSettings.Task task = feed.choice("task", TargetSettings.Task.LINK);
    boolean separate = feed.has(KEY);
    if (task == TargetSettings.Task.NODE && !separate) {
      throw feed.missing(
          KEY, "is required with task: node; give the topic or file of the nodes to predict");
    }
    OptionReader input = feed.mapping(separate ? KEY : "input");
    OptionReader fields = input.mapping("fields");
    for (String asOf : TargetSettings.AS_OF_SPELLINGS) {
      if (separate && !temporal && fields.has(asOf)) {
        throw fields.error(asOf, "needs visibility: before-target");
      }
    }
    if (!separate && task == TargetSettings.Task.LINK && fields.keys().contains("label")) {
      throw fields.error("label", "is read only with task: edge");
    }
    LabelFilter filter = LabelFilter.ANY.ofType(feed.choice("label-type", LabelFilter.Type.ANY));
    LabelEncoding encoding = LabelEncoding.read(feed, filter.type());
    boolean labelled =
        (!separate && task == TargetSettings.Task.LINK)
            || !fields.keys().contains("label")
            || fields.has("label");
    TargetSettings targets =
        new TargetSettings(
            task,
            separate ? input.choice("time-unit", TimestampUnit.MS) : null,
            task == TargetSettings.Task.NODE ? nodeType(input, schema) : 0,
            labelled,
            filter,
            encoding,
            LabelledOptions.balance(feed, encoding),
            FeedOptions.millis(feed, "history", Duration.ZERO, 0),
            separate && temporal && !feed.has("exclude"));
    if (targets.balance() != Balance.OFF && !targets.haveValues()) {
      throw feed.error(
          "balance", "needs classes, which only the labels of task: edge and task: node have");
    } else if (task == TargetSettings.Task.LINK
        && (encoding != LabelEncoding.DENSE || filter.type() != LabelFilter.Type.ANY)) {
      throw feed.error(
          feed.has("label-type") ? "label-type" : "label-ids",
          "is for task: edge and task: node; the label of a link is 0 or 1");
    } else if (targets.history() > 0 && !temporal) {
      throw feed.error("history", "needs visibility: before-target");
    }
    return targets;
  }

  private static int nodeType(OptionReader targets, GraphSchema schema) {
    String types = String.join(", ", schema.nodeTypes());
    if (!targets.has("node-type") && schema.nodeTypes().size() > 1) {
      throw targets.missing("node-type", "is required, as there are several: " + types);
    }
    int type = targets.text("node-type").map(schema.nodeTypes()::indexOf).orElse(0);
    if (type < 0) {
      throw targets.error("node-type", "must be one of the node types: " + types);
    }
    return type;
  }

  /** Returns the feed's splits, which {@code split-times} may give in place of {@code splits}. */
  static Splits splits(
      FeedSettings settings,
      OptionReader feed,
      TargetSettings targets,
      GraphSettings.Visibility visibility) {
    feed.describe("split-times", "Names, each with the time at which it starts", "");
    if (!feed.has("split-times")) {
      return settings.splits();
    } else if (feed.has("splits")) {
      throw feed.error("split-times", "cannot be set together with 'splits'");
    } else if (visibility == GraphSettings.Visibility.WINDOW) {
      throw feed.error(
          "split-times",
          "needs visibility: before-target or before-window, as a window shows edges that are later than its targets");
    }
    OptionReader times = feed.mapping("split-times");
    TreeMap<String, Long> starts = new TreeMap<>(Map.of(Splits.TRAIN, Long.MIN_VALUE));
    for (String split : times.keys()) {
      long start = time(settings, feed, targets, times, split);
      if (split.equals(Splits.TRAIN)) {
        throw times.error(
            split, "takes all that is before the other splits; use train-from to start it later");
      } else if (starts.containsValue(start)) {
        throw times.error(split, "starts when another split does");
      }
      starts.put(split, start);
    }
    return new Splits(List.copyOf(starts.keySet()), List.of(), List.copyOf(starts.values()));
  }

  /** Reads a time in the unit that {@code input} states, or else in that of the targets. */
  static long time(
      FeedSettings settings,
      OptionReader feed,
      TargetSettings targets,
      OptionReader options,
      String key) {
    TimestampUnit unit =
        feed.mapping("input").has("time-unit")
            ? settings.timeUnit()
            : Objects.requireNonNullElse(targets.timeUnit(), settings.timeUnit());
    try {
      return unit.parse(options.requiredText(key));
    } catch (Rejection e) {
      throw options.error(key, e.reason());
    }
  }
}
