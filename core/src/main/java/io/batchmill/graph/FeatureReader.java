package io.batchmill.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;

/** Reads the field {@code features} of a node, an edge or a target. */
final class FeatureReader {
  static final float[] NONE = {};
  private static final String FIELD = "features";

  private final FeatureWidth width;
  private final int space;
  private boolean sawNonFinite;

  FeatureReader(GraphFeed feed, FeatureWidth width) {
    this.width = width;
    this.space = GraphIdSpaces.indexOf(feed.graph(), width.space());
  }

  /** Returns {@link #NONE} if the field is absent and not required. */
  float[] read(Fields fields, boolean required, Counts counts) throws Rejection {
    if (!required && !isGiven(fields)) {
      return NONE;
    }
    float[] features = fields.reals(FIELD);
    if (features == null) {
      throw fields.missing(FIELD);
    } else if (width.stated() > 0 && features.length != width.stated()) {
      throw new Rejection(
          "'features' has " + features.length + " values, but feature-count is " + width.stated());
    } else if (features.length == 0 || features.length > FeatureWidth.MAX) {
      throw new Rejection(
          "'features' has "
              + features.length
              + " values, and must have from 1 to "
              + FeatureWidth.MAX);
    }
    for (int i = 0; i < features.length && !sawNonFinite; i++) {
      if (!Float.isFinite(features[i])) {
        sawNonFinite = true;
        counts.warn(
            new Warning(
                "non-finite features",
                "a row has the feature "
                    + features[i]
                    + ", which reaches the batches as it is; replace it there or in the trainer, or it spreads to all its neighbours' outputs"));
      }
    }
    return features;
  }

  /** Features that are made of several columns are absent if those are empty. */
  private static boolean isGiven(Fields fields) {
    try {
      return fields.list(FIELD) != null;
    } catch (Rejection e) {
      return !e.reason().startsWith("no '" + FIELD + "' field");
    }
  }

  void write(float[] features, RowBlockBuilder block) {
    if (features.length > 0 && width.stated() == 0) {
      block.key(space, Integer.toString(features.length).getBytes(UTF_8), true);
    }
    for (float feature : features) {
      block.addListValue(0, Float.floatToIntBits(feature));
    }
  }
}
