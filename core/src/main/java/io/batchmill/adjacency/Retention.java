package io.batchmill.adjacency;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Says for how many milliseconds before a window's start the edges of each relation are kept.
 *
 * @param ofRelations by relation id, for the declared relations
 * @param ofOthers for relations that are discovered in the input
 */
public record Retention(List<Long> ofRelations, long ofOthers) implements Serializable {
  public static final long FOREVER = -1;
  public static final Retention NONE = new Retention(List.of(), FOREVER);

  public long of(int relation) {
    return relation < ofRelations.size() ? ofRelations.get(relation) : ofOthers;
  }

  /** Whether the edges of any relation expire. */
  public boolean isLimited() {
    return ofOthers != FOREVER || ofRelations.stream().anyMatch(millis -> millis != FOREVER);
  }

  /** Returns the longest retention of any relation that the feed can have. */
  public long longest() {
    return ofRelations.isEmpty()
        ? ofOthers
        : ofRelations.contains(FOREVER) ? FOREVER : Collections.max(ofRelations);
  }

  /** Returns the shortest retention, which must be limited. */
  long shortest() {
    return Stream.concat(ofRelations.stream(), Stream.of(ofOthers))
        .filter(millis -> millis != FOREVER)
        .min(Long::compare)
        .orElseThrow();
  }
}
