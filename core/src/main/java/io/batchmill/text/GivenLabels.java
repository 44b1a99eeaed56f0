package io.batchmill.text;

import io.batchmill.counts.Counts;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A record's {@code input_ids} without their padding, and the labels that the record gives them.
 *
 * @param codes from {@link LabelCodes}; null if the record gives no labels
 */
record GivenLabels(long[] ids, long @Nullable [] codes) {
  static final List<String> FIELDS = List.of("labels", "completion_mask", "attention_mask");

  static GivenLabels read(long[] ids, Fields fields, TextSettings.TrainOn trainOn, Counts counts) {
    long[] labels = list("labels", ids.length, fields, counts);
    long[] completion =
        trainOn == TextSettings.TrainOn.ALL
            ? null
            : list("completion_mask", ids.length, fields, counts);
    long[] attention = list("attention_mask", ids.length, fields, counts);
    long[] codes = null;
    if (labels != null || completion != null) {
      codes = LabelCodes.from(0, ids.length);
      for (int i = 0; i < ids.length; i++) {
        if (completion != null && completion[i] == 0) {
          codes[i] = LabelCodes.IGNORED;
        } else if (labels != null) {
          codes[i] = LabelCodes.of(labels[i], ids[i]);
        }
      }
    }
    return attention == null
        ? new GivenLabels(ids, codes)
        : new GivenLabels(
            attended(ids, attention), codes == null ? null : attended(codes, attention));
  }

  private static long[] attended(long[] values, long[] mask) {
    return IntStream.range(0, values.length)
        .filter(i -> mask[i] != 0)
        .mapToLong(i -> values[i])
        .toArray();
  }

  /** A field of another shape, such as a class under the name labels, does not spoil the record. */
  private static long @Nullable [] list(String field, int length, Fields fields, Counts counts) {
    String problem;
    try {
      long[] values = field.equals("labels") ? fields.integers(field) : mask(field, fields);
      if (values == null || values.length == length) {
        return values;
      }
      problem = "it has " + values.length + " values, and input_ids has " + length;
    } catch (Rejection e) {
      problem = e.reason();
    }
    counts.warn(
        new Warning(
            "unusable " + field,
            ("a record's '%s' is ignored, because it is not a list with an integer for each token"
                    + " (%s); if it means something else, set input.fields: {%s: null}")
                .formatted(field, problem, field)));
    return null;
  }

  /** Masks may be written as numbers or as true and false. */
  private static long @Nullable [] mask(String field, Fields fields) throws Rejection {
    float[] values = fields.reals(field);
    return values == null
        ? null
        : IntStream.range(0, values.length).mapToLong(i -> values[i] == 0 ? 0 : 1).toArray();
  }
}
