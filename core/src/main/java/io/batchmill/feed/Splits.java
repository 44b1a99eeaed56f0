package io.batchmill.feed;

import io.batchmill.input.FieldNames;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.random.Seeds;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The named parts that a feed's data is divided into.
 *
 * @param shares one for each name, adding up to 1; none if each row names its split, or its time
 *     does
 * @param startTimes one for each name if they go by time, and else none
 */
public record Splits(List<String> names, List<Double> shares, List<Long> startTimes)
    implements Serializable {
  public static final String TRAIN = "train";
  public static final String FIELD = "split";
  static final Splits ALL_TRAIN = new Splits(List.of(TRAIN), List.of(1.0));

  public Splits(List<String> names, List<Double> shares) {
    this(names, shares, List.of());
  }

  public boolean goByTime() {
    return !startTimes.isEmpty();
  }

  /** The index of the last split that has started by a time. */
  public int at(long time) {
    int last = train();
    for (int split = 0; split < startTimes.size(); split++) {
      if (startTimes.get(split) <= time && startTimes.get(split) > startTimes.get(last)) {
        last = split;
      }
    }
    return last;
  }

  /** Whether the job file lists only names, so that each row has the field {@link #FIELD}. */
  public boolean areNamedByRows() {
    return shares.isEmpty() && !goByTime();
  }

  /** A feed's fields, with {@link #FIELD} if its rows name their splits. */
  public FieldNames addFieldTo(FieldNames fields) {
    return areNamedByRows()
        ? new FieldNames(
            Stream.concat(fields.all().stream(), Stream.of(FIELD)).toList(),
            fields.positional(),
            fields.optional())
        : fields;
  }

  /** The index of the split that a row names. */
  public int namedBy(Fields row) throws Rejection {
    String name = row.required(FIELD);
    int split = names.indexOf(name);
    if (split < 0) {
      throw new Rejection(
          "'split' is %s; add it to splits, or use one of %s"
              .formatted(Rejection.quote(name), Rejection.quote(String.join(", ", names))));
    }
    return split;
  }

  /** False for a split whose share is 0. */
  public boolean mayHaveRows(int split) {
    return shares.isEmpty() || shares.get(split) > 0;
  }

  /** The index of the split that a random key falls into. */
  public int of(long key) {
    double remaining = Seeds.fraction(key);
    int last = 0;
    for (int split = 0; split < shares.size() && remaining > 0; split++) {
      last = shares.get(split) > 0 ? split : last;
      remaining -= shares.get(split);
    }
    return last;
  }

  /** The index of the training split, or -1. */
  public int train() {
    return names.indexOf(TRAIN);
  }
}
