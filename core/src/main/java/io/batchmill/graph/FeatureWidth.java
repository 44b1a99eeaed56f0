package io.batchmill.graph;

import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.options.OptionReader;
import java.io.Serializable;

/**
 * Knows how many features the edges, or the nodes of one type, have. Unless the job file says so,
 * the first row with features decides, by way of the dictionary.
 *
 * @param space the name of the {@link IdSpace} that holds the first row's number
 * @param stated the job file's {@code feature-count}, or 0
 * @param assumed the number that batches have until the first row has come
 */
public record FeatureWidth(String space, int stated, int assumed) implements Serializable {
  /** The most features of a row. */
  static final int MAX = 1 << 16;

  /** Reads {@code feature-count} from one mapping, and the fields of the input from another. */
  static FeatureWidth read(String space, OptionReader options, OptionReader input) {
    options.describe("feature-count", "A number", "That of the first row");
    OptionReader fields = input.mapping("fields");
    return new FeatureWidth(
        space,
        options.has("feature-count") ? options.integer("feature-count", 0, 1, MAX) : 0,
        fields.isList("features") ? fields.list("features").size() : 0);
  }

  /** The number of features as of a tick's dictionary. */
  public int in(DictionarySlice dictionary) {
    int first = dictionary.size(space);
    return stated > 0 ? stated : first > 0 ? first : assumed;
  }
}
