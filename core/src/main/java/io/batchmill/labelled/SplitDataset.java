package io.batchmill.labelled;

import io.batchmill.PublicApi;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The splits of a {@link Dataset}, to which its steps apply one by one.
 *
 * @param splits by name
 */
@PublicApi
public record SplitDataset<T>(Map<String, Dataset<T>> splits) {
  /** Copies the map, in its order. */
  public SplitDataset {
    splits = Collections.unmodifiableMap(new LinkedHashMap<>(splits));
  }

  /** The split of this name. */
  public Dataset<T> get(String name) {
    Dataset<T> split = splits.get(name);
    if (split == null) {
      throw new IllegalArgumentException(
          "there is no split '" + name + "', only " + splits.keySet());
    }
    return split;
  }

  /** Applies a step to every split. */
  public SplitDataset<T> map(UnaryOperator<Dataset<T>> step) {
    return new SplitDataset<>(each(step));
  }

  /** Applies a step to one split, and keeps the others as they are. */
  public SplitDataset<T> map(String name, UnaryOperator<Dataset<T>> step) {
    Map<String, Dataset<T>> changed = new LinkedHashMap<>(splits);
    changed.put(name, step.apply(get(name)));
    return new SplitDataset<>(changed);
  }

  /** One result for each split, as in {@code each(Dataset::ratios)}. */
  public <R> Map<String, R> each(Function<Dataset<T>, R> result) {
    Map<String, R> results = new LinkedHashMap<>();
    splits.forEach((name, split) -> results.put(name, result.apply(split)));
    return results;
  }
}
