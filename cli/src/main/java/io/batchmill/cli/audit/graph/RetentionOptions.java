package io.batchmill.cli.audit.graph;

import io.batchmill.feed.FeedOptions;
import io.batchmill.graph.GraphSchema;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Reads each relation's retention from the job file, apart from the job's own reading of it. */
final class RetentionOptions {
  private final OptionalLong ofFeed;

  /** By relation number. A reverse relation takes no input, and has none. */
  private final List<OptionalLong> ofDeclared = new ArrayList<>();

  RetentionOptions(OptionReader feed, GraphSchema schema) {
    ofFeed = FeedOptions.millisOrForever(feed, "retention");
    for (GraphSchema.Relation relation : schema.declared()) {
      boolean hasOwn =
          feed.isMapping("relations")
              && feed.mapping("relations").has(relation.name())
              && feed.mapping("relations").mapping(relation.name()).has("retention");
      ofDeclared.add(
          hasOwn
              ? FeedOptions.millisOrForever(
                  feed.mapping("relations").mapping(relation.name()), "retention")
              : relation.derived() ? OptionalLong.empty() : ofFeed);
    }
  }

  /** Returns milliseconds, or empty if the relation's edges are kept for ever. */
  OptionalLong of(int relation) {
    return ofDeclared.isEmpty() ? ofFeed : ofDeclared.get(relation);
  }

  boolean anyEdgesExpire() {
    return ofDeclared.isEmpty()
        ? ofFeed.isPresent()
        : ofDeclared.stream().anyMatch(OptionalLong::isPresent);
  }
}
