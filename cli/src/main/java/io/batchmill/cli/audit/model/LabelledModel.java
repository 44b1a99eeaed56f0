package io.batchmill.cli.audit.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.labelled.Balance;
import io.batchmill.labelled.LabelledSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Compares samples by their id, label, features and payload. */
public final class LabelledModel extends FeedModel {
  private final LabelledSettings labelled;
  private final Labels spelling;

  /** The number of features in the feed's first batch, or -1 if there is no batch yet. */
  private int width = -1;

  public LabelledModel(
      ConfiguredFeed feed,
      LabelledSettings labelled,
      PublishedDictionary dictionary,
      Optional<Batch> first) {
    super(feed, "sample", "id or group");
    this.labelled = labelled;
    this.spelling = new Labels(labelled.filter(), labelled.encoding(), dictionary);
    first.ifPresent(batch -> batch.examine(examined -> width = width(examined)));
  }

  private static int width(Batch batch) {
    return batch.has("x") ? batch.content().tensor("x").shape()[1] : 0;
  }

  @Override
  public void read(Fields fields, Arrival arrival) throws Rejection {
    List<Object> splitKeys = new ArrayList<>();
    for (String field : List.of("id", "group")) {
      String value = fields.text(field);
      if (hasSplits() && value != null) {
        splitKeys.add(digest(field + " " + value));
      }
    }
    UUID key =
        key(
            requireNonNullElse(fields.text("id"), Long.toString(arrival.position)),
            requireNonNull(spelling.of(fields)),
            features(fields),
            FeedOutput.parseJson(
                requireNonNullElse(fields.json("payload"), "null"),
                e -> new IllegalStateException("a payload is too large or deep to audit")));
    addItem(key, 0, readSplit(fields, splitKeys, arrival), List.copyOf(splitKeys), arrival);
  }

  private static float[] features(Fields fields) throws Rejection {
    return requireNonNullElse(fields.reals("features"), new float[0]);
  }

  @Override
  public List<?> keys(Batch batch) {
    List<String> labels = spelling.of(batch, "y");
    float[] features = batch.has("x") ? batch.content().tensor("x").floats() : new float[0];
    JsonNode ids = batch.json("ids");
    JsonNode payloads =
        batch.content().metadata().containsKey("payloads") ? batch.json("payloads") : null;
    if (width(batch) != width
        || ids.size() != labels.size()
        || features.length != labels.size() * width) {
      throw batch.fault("its ids, labels and features differ in number, or from the feed's width");
    }
    List<UUID> keys = new ArrayList<>();
    for (int i = 0; i < labels.size(); i++) {
      float[] row = Arrays.copyOfRange(features, i * width, (i + 1) * width);
      JsonNode payload = payloads == null ? NullNode.getInstance() : payloads.path(i);
      keys.add(key(ids.path(i).asText(), labels.get(i), row, payload));
    }
    return keys;
  }

  private static UUID key(String id, String label, float[] features, JsonNode payload) {
    return digest(String.join("\0", id, label, Arrays.toString(features), payload.toString()));
  }

  @Override
  public long clip() {
    return labelled.clip();
  }

  @Override
  public boolean repeatsItems() {
    return labelled.balance() == Balance.OVERSAMPLE;
  }

  @Override
  public boolean thinsItems() {
    return labelled.balance() == Balance.UNDERSAMPLE;
  }

  /** The batch of a carried sample does not tell in which window the sample got its split. */
  @Override
  public boolean remembersSplit(long millis) {
    return labelled.splitMemory() == Long.MAX_VALUE
        || (!carriesRemainder() && millis < labelled.splitMemory());
  }

  /** Its width may differ from the window's, or its id and its group may be in different splits. */
  @Override
  public boolean mayRejectAtClose(Fields fields, Arrival arrival) throws Rejection {
    return features(fields).length != width
        || (choosesSplits() && fields.text("id") != null && fields.text("group") != null);
  }
}
