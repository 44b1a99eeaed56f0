package io.batchmill.labelled;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Cleans a record and makes it a row. */
final class SampleReader implements Feed.RowReader {
  private static final int LABEL_SPACE = 0;
  private static final int BATCH_FEATURES = 1 << 26;

  /** Escaping can double these, and safetensors readers refuse a header above 100 MB. */
  private static final int BATCH_JSON_BYTES = 44_000_000;

  private final int batchSize;
  private final LabelledSettings labelled;
  private boolean sawInteger;
  private boolean sawFloat;

  SampleReader(int batchSize, LabelledSettings labelled) {
    this.batchSize = batchSize;
    this.labelled = labelled;
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    String label = labelled.filter().clean(fields.required("label"));
    if (label == null) {
      counts.add("filtered", 1);
      return false;
    }
    checkSpelling(label, counts);
    byte[] labelKey = IdSpace.key("label", label);
    int[] features = features(Objects.requireNonNullElse(fields.list("features"), List.of()));
    String id = fields.text("id");
    String group = fields.text("group");
    byte[] idJson = bytes(id == null ? null : TextNode.valueOf(id).toString());
    byte[] payload = bytes(fields.json("payload"));
    checkRoom("bytes of 'id' and 'payload'", idJson.length + payload.length, BATCH_JSON_BYTES);

    block.set(LabelledFeed.LABEL, block.key(LABEL_SPACE, labelKey, true));
    block.set(LabelledFeed.ID_KEY, LinkedSamples.key("id", id));
    block.set(LabelledFeed.GROUP_KEY, LinkedSamples.key("group", group));
    block.set(LabelledFeed.WITH_PAYLOADS, payload.length > 0 ? 1 : 0);
    for (int feature : features) {
      block.addListValue(LabelledFeed.FEATURES, feature);
    }
    PackedJson.add(block, LabelledFeed.ID, idJson);
    PackedJson.add(block, LabelledFeed.PAYLOAD, payload);
    block.endRow();
    return true;
  }

  private int[] features(List<String> texts) throws Rejection {
    if (labelled.featureCount() != LabelledSettings.DISCOVERED
        && texts.size() != labelled.featureCount()) {
      throw new Rejection(
          "'features' has "
              + texts.size()
              + " values, but feature-count is "
              + labelled.featureCount());
    }
    checkRoom("features", texts.size(), BATCH_FEATURES);
    int[] bits = new int[texts.size()];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = Float.floatToIntBits(feature(texts.get(i)));
    }
    return bits;
  }

  private static float feature(String text) throws Rejection {
    if (text.equalsIgnoreCase("true")) {
      return 1;
    }
    return text.equalsIgnoreCase("false") ? 0 : Numbers.real("features", text);
  }

  /** Labels that are all floats, or all integers, are as many classes as they should be. */
  private void checkSpelling(String label, Counts counts) {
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
                  + " classes; set label-type: integer"));
    }
  }

  private void checkRoom(String what, int size, int inBatch) throws Rejection {
    if (size > inBatch / batchSize) {
      throw new Rejection(
          "the sample has "
              + size
              + " "
              + what
              + ", and a batch of "
              + batchSize
              + " has room for "
              + inBatch / batchSize
              + " each; lower batch-size");
    }
  }

  private static byte[] bytes(@Nullable String json) {
    return json == null ? new byte[0] : json.getBytes(UTF_8);
  }
}
