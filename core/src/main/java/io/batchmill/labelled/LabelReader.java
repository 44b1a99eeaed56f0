package io.batchmill.labelled;

import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import org.jspecify.annotations.Nullable;

/** Reads and cleans the field {@code label}, and rejects a label that cannot be encoded. */
public final class LabelReader {
  private static final String FIELD = "label";

  private final LabelFilter filter;
  private final LabelFilter integerFilter;
  private final LabelEncoding encoding;

  public LabelReader(LabelFilter filter, LabelEncoding encoding) {
    this.filter = filter;
    this.integerFilter = filter.ofType(LabelFilter.Type.INTEGER);
    this.encoding = encoding;
  }

  /** The label in its normal spelling, or null if the filter leaves it out. */
  public @Nullable String read(Fields fields) throws Rejection {
    return switch (encoding) {
      case DENSE -> filter.clean(fields.required(FIELD));
      case AS_IS -> integer(fields);
      case NUMBER -> number(fields);
    };
  }

  private @Nullable String integer(Fields fields) throws Rejection {
    try {
      return integerFilter.clean(Long.toString(fields.integer(FIELD)));
    } catch (Rejection notAnInteger) {
      if (filter.clean(fields.required(FIELD)) == null) {
        return null;
      }
      throw new Rejection(notAnInteger.reason() + "; for other labels, set label-ids: dense");
    }
  }

  /** A word is a label of another type, but a number that no model can learn is bad input. */
  private @Nullable String number(Fields fields) throws Rejection {
    float value;
    try {
      value = fields.real(FIELD, Float.NaN);
    } catch (Rejection unreadable) {
      String text = fields.required(FIELD);
      if (!Numbers.isNumber(text) || filter.dropped().contains(text)) {
        return null;
      }
      throw unreadable;
    }
    if (Float.isFinite(value)) {
      return filter.clean(Float.toString(value));
    }
    String text = fields.required(FIELD);
    if (filter.dropped().contains(text)) {
      return null;
    }
    throw new Rejection(
        "'label' is " + Rejection.quote(text) + ", and label-type: number needs a finite one");
  }
}
