package io.batchmill.text;

import io.batchmill.feed.FeedOptions;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.File;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * The share of the training tokens that each source is to have.
 *
 * @param sources sorted by name; rows refer to a source by its index here
 */
public record Mix(List<String> sources, List<Double> shares) implements Serializable {
  static final String FIELD = "source";
  private static final int MAX_SOURCES = 1000;

  static @Nullable Mix read(OptionReader feed) {
    feed.describe("mix", "A mapping of sources to shares", "");
    if (!feed.has("mix")) {
      return null;
    } else if (feed.mapping("mix").keys().size() > MAX_SOURCES) {
      throw feed.error("mix", "may have at most " + MAX_SOURCES + " sources");
    }
    SortedMap<String, Double> shares = FeedOptions.shares(feed, "mix");
    return new Mix(List.copyOf(shares.keySet()), List.copyOf(shares.values()));
  }

  /**
   * Returns the index of a record's source.
   *
   * @param origin the topic or the path of the file that the record is from
   */
  public int sourceOf(Fields fields, String origin) throws Rejection {
    String given = fields.text(FIELD);
    String name = given != null ? given : FilenameUtils.getName(origin);
    int source = Collections.binarySearch(sources, name);
    // A file may be listed without its extensions. A topic's name has no separator of paths.
    boolean isFile = given == null && origin.contains(File.separator);
    for (int end = name.lastIndexOf('.');
        isFile && source < 0 && end > 0;
        end = name.lastIndexOf('.', end - 1)) {
      source = Collections.binarySearch(sources, name.substring(0, end));
    }
    if (source < 0) {
      throw new Rejection(
          "%s is %s, which mix does not list; add it there, with the share 0 to leave it out"
              .formatted(
                  given != null ? "'source'" : "there is no 'source', and the input's name",
                  Rejection.quote(name)));
    }
    return source;
  }
}
