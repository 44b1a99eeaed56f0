package io.batchmill.cli.audit.model;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.labelled.LabelEncoding;
import io.batchmill.labelled.LabelFilter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells the labels of records and those of batches alike. */
public record Labels(LabelFilter filter, LabelEncoding encoding, PublishedDictionary dictionary) {
  /** Returns null if the record has no label, or one that the filter leaves out. */
  public @Nullable String of(Fields fields) throws Rejection {
    String text = fields.text("label");
    if (text == null) {
      return null;
    }
    try {
      return switch (encoding) {
        case DENSE ->
            Optional.ofNullable(filter.clean(text))
                .map(PublishedDictionary::asPublished)
                .orElse(null);
        case AS_IS -> Long.toString(fields.integer("label"));
        case NUMBER -> Float.toString(fields.real("label", Float.NaN) + 0f);
      };
    } catch (Rejection ofAnotherType) {
      return null;
    }
  }

  public List<String> of(Batch batch, String tensor) {
    if (encoding == LabelEncoding.NUMBER) {
      float[] numbers = batch.content().tensor(tensor).floats();
      return IntStream.range(0, numbers.length).mapToObj(i -> Float.toString(numbers[i])).toList();
    }
    LongFunction<String> names =
        encoding == LabelEncoding.DENSE ? dictionary.keys("label", batch) : Long::toString;
    return Arrays.stream(batch.longs(tensor)).mapToObj(names).toList();
  }
}
