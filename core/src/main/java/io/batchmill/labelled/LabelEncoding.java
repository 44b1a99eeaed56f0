package io.batchmill.labelled;

import io.batchmill.batch.Tensor;
import io.batchmill.columnar.Column;
import io.batchmill.options.OptionReader;

/** Says what stands for a label in a batch. */
public enum LabelEncoding {
  /** Its id in the dictionary. */
  DENSE,
  /** The integer that it is. */
  AS_IS,
  /** The 32-bit float that it is. Such labels have no classes. */
  NUMBER;

  private enum Ids {
    DENSE,
    AS_IS
  }

  /** Reads {@code label-ids}, which must suit the {@code label-type}. */
  public static LabelEncoding read(OptionReader feed, LabelFilter.Type type) {
    boolean asIs = feed.choice("label-ids", Ids.DENSE) == Ids.AS_IS;
    if (asIs && (type == LabelFilter.Type.STRING || type == LabelFilter.Type.NUMBER)) {
      throw feed.error("label-ids", "as-is is for integers; remove it, or change label-type");
    }
    return asIs ? AS_IS : type == LabelFilter.Type.NUMBER ? NUMBER : DENSE;
  }

  /** What a column holds for a label from a {@link LabelReader}, unless that is a dense id. */
  public long value(String label) {
    return switch (this) {
      case DENSE -> throw new IllegalStateException("only the dictionary knows a dense id");
      case AS_IS -> Long.parseLong(label);
      case NUMBER -> Float.floatToIntBits(Float.parseFloat(label));
    };
  }

  /** The tensor of a column of dense ids or {@link #value}s. */
  public Tensor tensor(Column labels) {
    return this == NUMBER
        ? Tensor.of(labels.toFloats(), labels.size())
        : Tensor.of(labels.toLongs(), labels.size());
  }
}
