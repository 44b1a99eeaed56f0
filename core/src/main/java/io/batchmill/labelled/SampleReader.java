package io.batchmill.labelled;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.SplitOverlap;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Filters and validates a labelled sample, and writes it as a row. */
final class SampleReader implements Feed.RowReader {
  private static final int LABEL_SPACE = 0;
  private static final int MAX_BATCH_FEATURES = 1 << 26;

  /** Escaping can double these bytes, and safetensors readers refuse a header above 100 MB. */
  private static final int MAX_BATCH_JSON_BYTES = 44_000_000;

  private final int batchSize;
  private final LabelledSettings labelled;
  private final LabelReader labels;
  private final Splits splits;
  private final SplitOverlap overlap;
  private boolean sawInteger;
  private boolean sawFloat;

  SampleReader(FeedSettings settings, LabelledSettings labelled) {
    this.batchSize = settings.batchSize();
    this.splits = settings.splits();
    this.overlap = new SplitOverlap(splits);
    this.labelled = labelled;
    this.labels = new LabelReader(labelled.filter(), labelled.encoding());
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    String label = labels.read(fields);
    if (label == null) {
      counts.add("filtered", 1);
      return false;
    }
    LabelEncoding encoding = labelled.encoding();
    if (encoding == LabelEncoding.DENSE) {
      warnOfMixedSpelling(label, counts);
    }
    byte[] labelKey = IdSpace.key("label", label);
    float[] features = features(fields);
    String id = fields.text("id");
    String group = fields.text("group");
    byte[] idJson = bytes(id == null ? null : TextNode.valueOf(id).toString());
    byte[] payload = bytes(fields.json("payload"));
    checkFitsBatch(
        "bytes of 'id' and 'payload'", idJson.length + payload.length, MAX_BATCH_JSON_BYTES);
    long idKey = LinkedSamples.key("id", id);
    long groupKey = LinkedSamples.key("group", group);

    if (splits.areNamedByRows()) {
      int split = splits.namedBy(fields);
      overlap.add(idKey, split, counts, () -> "the id " + Rejection.quote(String.valueOf(id)));
      overlap.add(
          groupKey, split, counts, () -> "the group " + Rejection.quote(String.valueOf(group)));
      block.set(RowBlock.SPLIT, split);
    }
    if (encoding != LabelEncoding.NUMBER) {
      block.set(LabelledFeed.LABEL, block.key(LABEL_SPACE, labelKey, true));
    }
    if (encoding != LabelEncoding.DENSE) {
      block.set(LabelledFeed.LABEL_VALUE, encoding.value(label));
    }
    block.set(LabelledFeed.ID_KEY, idKey);
    block.set(LabelledFeed.GROUP_KEY, groupKey);
    block.set(LabelledFeed.WITH_PAYLOADS, payload.length > 0 ? 1 : 0);
    for (float feature : features) {
      block.addListValue(LabelledFeed.FEATURES, Float.floatToIntBits(feature));
    }
    PackedJson.add(block, LabelledFeed.ID, idJson);
    PackedJson.add(block, LabelledFeed.PAYLOAD, payload);
    block.endRow();
    return true;
  }

  private float[] features(Fields fields) throws Rejection {
    float[] features;
    try {
      features = Objects.requireNonNullElse(fields.reals("features"), new float[0]);
    } catch (Rejection badValue) {
      // A wrong length is reported before a bad value, as it often means a wrong column.
      checkFeatureCount(Objects.requireNonNull(fields.list("features")).size());
      throw badValue;
    }
    checkFeatureCount(features.length);
    return features;
  }

  private void checkFeatureCount(int count) throws Rejection {
    if (labelled.featureCount() != LabelledSettings.DISCOVERED
        && count != labelled.featureCount()) {
      throw new Rejection(
          "'features' has " + count + " values, but feature-count is " + labelled.featureCount());
    }
    checkFitsBatch("features", count, MAX_BATCH_FEATURES);
  }

  /** Warns once if labels are spelt both as "1" and as "1.0", which makes two classes of one. */
  private void warnOfMixedSpelling(String label, Counts counts) {
    if (sawInteger && sawFloat) {
      return;
    }
    sawInteger = sawInteger || Numbers.isShortInteger(label);
    sawFloat = sawFloat || Numbers.isIntegerAsFloat(label);
    if (sawInteger && sawFloat) {
      counts.warn(
          new Warning(
              "float-labels",
              "some labels are spelt as integers and some as floats, and 1 and 1.0 are different"
                  + " classes; set label-type: integer, or number for regression"));
    }
  }

  private void checkFitsBatch(String what, int size, int maxPerBatch) throws Rejection {
    if (size > maxPerBatch / batchSize) {
      throw new Rejection(
          "the sample has "
              + size
              + " "
              + what
              + ", and a batch of "
              + batchSize
              + " has room for "
              + maxPerBatch / batchSize
              + " each; lower batch-size");
    }
  }

  private static byte[] bytes(@Nullable String json) {
    return json == null ? new byte[0] : json.getBytes(UTF_8);
  }
}
