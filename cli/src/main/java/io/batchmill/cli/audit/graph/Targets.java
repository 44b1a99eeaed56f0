package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.Labels;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.FeatureDigest;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.TargetSettings;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads the targets of a graph feed from its records and from its batches, so that they compare.
 */
final class Targets {
  /** What a record says about the edges that its target hides. The id is null if it hides none. */
  record Hiding(GraphSettings.Exclude by, @Nullable Long id) {}

  final boolean showIds;

  /** The first release had no {@code target_id} for links, so an upgraded feed starts without. */
  private final boolean lackIds;

  private final GraphModel model;
  private final TargetSettings settings;
  private final Labels labels;
  private final boolean areLinks;
  private final boolean haveFeatures;
  private final boolean excludeIsSet;

  /** Only for the records that give an id or an {@code as-of}. */
  private final Map<Arrival, Hiding> hidings = new HashMap<>();

  Targets(
      GraphModel model,
      PublishedDictionary dictionary,
      OptionReader options,
      Optional<Batch> first) {
    this.model = model;
    this.settings = model.graph.targets();
    this.labels = new Labels(settings.filter(), settings.encoding(), dictionary);
    this.areLinks = settings.task() == TargetSettings.Task.LINK;
    this.haveFeatures =
        model.graph.features().onEdges() && settings.task() == TargetSettings.Task.EDGE;
    this.excludeIsSet = options.has("exclude");
    boolean needIds = settings.areSeparate() || !areLinks;
    this.lackIds =
        !needIds
            && model.history.showsIds
            && first.filter(batch -> !batch.has("target_id")).isPresent();
    this.showIds = needIds || (model.history.showsIds && !lackIds);
  }

  OptionalLong givenAsOf(Fields fields, Arrival arrival) throws Rejection {
    for (String field :
        settings.areSeparate() ? TargetSettings.AS_OF_SPELLINGS : List.<String>of()) {
      String text = fields.text(field);
      if (text != null) {
        return OptionalLong.of(model.timeline.timeUnit(arrival).parse(text));
      }
    }
    return OptionalLong.empty();
  }

  /** Returns null for an add that lacks the label that it needs to be a target. */
  @Nullable Target read(Fields fields, Arrival arrival, Pair pair) throws Rejection {
    String label = label(fields);
    if (label == null && settings.labelled()) {
      return null;
    }
    OptionalLong givenId = fields.optionalInteger("id");
    long id = givenId.orElse(model.timeline.positionInInput(arrival));
    GraphSettings.Exclude by = exclusion(givenAsOf(fields, arrival).isPresent());
    if (by == GraphSettings.Exclude.ID && (givenId.isPresent() || by != exclusion(false))) {
      hidings.put(arrival, new Hiding(by, givenId.isPresent() ? id : null));
    }
    return new Target(
        pair,
        label,
        showIds ? id : null,
        haveFeatures ? FeatureDigest.of(FeatureWidths.featuresOf(fields)) : FeatureDigest.ZEROS);
  }

  private @Nullable String label(Fields fields) throws Rejection {
    if (!settings.labelled()) {
      return null;
    } else if (!areLinks) {
      return labels.of(fields);
    }
    String text = settings.areSeparate() ? fields.text("label") : null;
    return text != null && (text.startsWith("0") || text.equalsIgnoreCase("false"))
        ? Target.NO_LINK
        : Target.LINK;
  }

  private GraphSettings.Exclude exclusion(boolean givesAsOf) {
    if (model.graph.predictsNodes()) {
      return GraphSettings.Exclude.NONE;
    } else if (excludeIsSet) {
      return model.graph.exclude();
    }
    boolean byPair =
        settings.areSeparate()
            ? !givesAsOf
            : model.graph.visibility() == GraphSettings.Visibility.WINDOW;
    return byPair ? GraphSettings.Exclude.PAIR : GraphSettings.Exclude.ID;
  }

  /** Whether what a target hides depends on its record, and not only on its nodes. */
  boolean hideByRecord() {
    return exclusion(model.graph.isTemporal()) == GraphSettings.Exclude.ID;
  }

  /** What every target hides, unless that goes {@link #hideByRecord by its record}. */
  Hiding commonHiding() {
    return new Hiding(exclusion(false), null);
  }

  /** An add's id is its position unless it gives one. */
  Hiding hiding(Arrival target) {
    return hidings.getOrDefault(
        target, new Hiding(exclusion(false), settings.areSeparate() ? null : target.position));
  }

  /** Whether negatives are drawn for a target. */
  boolean isLink(Target target) {
    return areLinks && Target.LINK.equals(target.label());
  }

  /** A batch's targets and then its drawn negatives, given the numbers of its first nodes. */
  List<Pair> pairs(Batch batch, int[] nodes) {
    boolean ofNodes = model.graph.predictsNodes();
    long[] index = ofNodes ? new long[0] : batch.longs("edge_label_index");
    int count =
        ofNodes ? Integer.parseInt(batch.content().metadata("batch_size")) : index.length / 2;
    int relation = ofNodes ? 0 : model.relation(batch.content().metadata("relation"));
    long[] times =
        model.graph.isTemporal()
            ? batch.longs(ofNodes ? "target_time" : "edge_label_time")
            : new long[count];
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      pairs.add(
          new Pair(
              relation,
              nodes[ofNodes ? i : (int) index[i]],
              nodes[ofNodes ? i : (int) index[count + i]],
              times[i]));
    }
    return pairs;
  }

  List<Target> of(Batch batch, List<Pair> pairs) {
    String labelTensor = model.graph.predictsNodes() ? "y" : "edge_label";
    if (!settings.labelled() && batch.has(labelTensor)) {
      throw batch.fault("it has labels, though it is for inference");
    }
    List<String> spelt =
        !settings.labelled() ? null : areLinks ? linkLabels(batch) : labels.of(batch, labelTensor);
    long[] ids = showIds ? batch.longs("target_id") : null;
    int count =
        ids != null
            ? ids.length
            : Collections.frequency(Objects.requireNonNull(spelt), Target.LINK);
    long[] features =
        haveFeatures
            ? FeatureDigest.ofRows(batch.content().tensor("edge_label_attr"))
            : new long[count];
    if ((spelt != null && spelt.size() != pairs.size()) || features.length != count) {
      throw batch.fault("its targets, labels and features differ in number");
    } else if (areLinks && batch.has("edge_label_attr")) {
      throw batch.fault("its links have features, which tell them from the negatives");
    } else if (count < pairs.size()
        && (!areLinks || spelt == null || spelt.lastIndexOf(Target.LINK) >= count)) {
      throw batch.fault("edge_label is not the targets' labels and then zeros");
    }
    List<Target> targets = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      targets.add(
          new Target(
              pairs.get(i),
              spelt == null ? null : spelt.get(i),
              ids == null ? null : ids[i],
              features[i]));
    }
    return targets;
  }

  private static List<String> linkLabels(Batch batch) {
    List<String> spelt = new ArrayList<>();
    for (float label : batch.content().tensor("edge_label").floats()) {
      if (label != 0 && label != 1) {
        throw batch.fault("edge_label is not ones and zeros");
      }
      spelt.add(label == 1 ? Target.LINK : Target.NO_LINK);
    }
    return spelt;
  }

  /** Says what a target is, if there is more to it than its nodes. */
  String describe(Target target) {
    if (!showIds) {
      return "";
    }
    Pair pair = target.pair();
    return " ("
        + (model.graph.predictsNodes()
            ? "node " + model.name(pair.src())
            : model.describe(pair.src(), pair.dst()))
        + (target.label() == null ? "" : ", label " + Rejection.quote(target.label()))
        + ", id "
        + target.id()
        + (model.graph.isTemporal() ? ", as of " + Instant.ofEpochMilli(pair.time()) : "")
        + (haveFeatures ? ", with its features)" : ")");
  }

  void report(Findings findings) {
    if (lackIds) {
      findings.notChecked(
          "target_id, as the first batch has none, like those of the first release");
    }
  }
}
