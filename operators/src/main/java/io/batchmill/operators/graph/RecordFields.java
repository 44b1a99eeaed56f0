package io.batchmill.operators.graph;

import io.batchmill.input.Fields;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The fields of a {@link GraphRecord}, of which all but the features are text. */
record RecordFields(Map<String, String> values, float @Nullable [] features) implements Fields {
  static RecordFields ofPair(Object src, Object dst) {
    return new RecordFields(Map.of("src", src.toString(), "dst", dst.toString()), null);
  }

  static RecordFields ofNode(Object node) {
    return new RecordFields(Map.of("node", node.toString()), null);
  }

  RecordFields with(String field, Object value) {
    Map<String, String> changed = new HashMap<>(values);
    changed.put(field, value.toString());
    return new RecordFields(changed, features);
  }

  RecordFields withFeatures(float[] given) {
    return new RecordFields(values, given.clone());
  }

  @Override
  public @Nullable String text(String field) {
    return values.get(field);
  }

  @Override
  public float @Nullable [] reals(String field) {
    return features;
  }

  @Override
  public @Nullable List<String> list(String field) {
    float[] all = features;
    return all == null
        ? null
        : IntStream.range(0, all.length).mapToObj(i -> Float.toString(all[i])).toList();
  }

  @Override
  public String toString() {
    return new TreeMap<>(
            features == null ? values : with("features", Arrays.toString(features)).values)
        .toString();
  }
}
