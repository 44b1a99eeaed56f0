package io.batchmill.cli.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.labelled.LabelledFeed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Samples are compared by their id, label, features and payload. */
final class LabelledModel implements Model {
  private final LabelledFeed feed;
  private final Lexicon dictionary;
  private final boolean splits;
  private final int width;

  /** The width is the number of features in the feed's batches, or -1 if it has none yet. */
  LabelledModel(LabelledFeed feed, Lexicon dictionary, int width) {
    this.feed = feed;
    this.dictionary = dictionary;
    this.splits = feed.settings().splits().names().size() > 1;
    this.width = width;
  }

  static int width(Seen batch) {
    return batch.has("x") ? batch.document().tensor("x").shape()[1] : 0;
  }

  @Override
  public String noun() {
    return "sample";
  }

  @Override
  public List<Item> read(Fields fields, Arrival arrival) throws Rejection {
    List<String> spelt = features(fields);
    float[] features = new float[spelt.size()];
    for (int i = 0; i < features.length; i++) {
      features[i] = Numbers.real("features", spelt.get(i));
    }
    List<Object> ties = new ArrayList<>();
    for (String field : List.of("id", "group")) {
      String value = fields.text(field);
      if (splits && value != null) {
        ties.add(Model.digest(field + " " + value));
      }
    }
    UUID key =
        key(
            requireNonNullElse(fields.text("id"), Long.toString(arrival.position)),
            requireNonNull(feed.labelled().filter().clean(fields.required("label"))),
            features,
            Notes.parse(
                requireNonNullElse(fields.json("payload"), "null"),
                () -> new IllegalStateException("a payload is too large or deep to audit")));
    return List.of(new Item(key, 0, List.copyOf(ties)));
  }

  @Override
  public boolean mayRejectAtClose(Fields fields) throws Rejection {
    return features(fields).size() != width
        || (splits && fields.text("id") != null && fields.text("group") != null);
  }

  @Override
  public List<?> keys(Seen batch) {
    long[] labels = batch.longs("y");
    float[] features = batch.has("x") ? batch.document().tensor("x").floats() : new float[0];
    JsonNode ids = batch.json("ids");
    JsonNode payloads =
        batch.document().metadata().containsKey("payloads") ? batch.json("payloads") : null;
    if (width(batch) != width
        || ids.size() != labels.length
        || features.length != labels.length * width) {
      throw batch.fault("its ids, labels and features differ in number, or from the feed's width");
    }
    LongFunction<String> names = dictionary.keys("label", batch);
    return IntStream.range(0, labels.length)
        .mapToObj(
            i ->
                key(
                    ids.path(i).asText(),
                    names.apply(labels[i]),
                    Arrays.copyOfRange(features, i * width, (i + 1) * width),
                    payloads == null ? NullNode.getInstance() : payloads.path(i)))
        .toList();
  }

  @Override
  public long mostLeftOver() {
    return feed.settings().batchSize() - 1L;
  }

  private static List<String> features(Fields fields) throws Rejection {
    return requireNonNullElse(fields.list("features"), List.of());
  }

  private static UUID key(String id, String label, float[] features, JsonNode payload) {
    return Model.digest(
        String.join("\0", id, label, Arrays.toString(features), payload.toString()));
  }
}
