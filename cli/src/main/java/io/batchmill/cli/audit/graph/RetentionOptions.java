package io.batchmill.cli.audit.graph;

import io.batchmill.feed.FeedOptions;
import io.batchmill.graph.GraphSchema;
import io.batchmill.options.OptionReader;
import io.batchmill.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Reads from the job file how long edges stay, apart from the job's own reading of it. */
final class RetentionOptions {
  /**
   * How long deleted, replaced and expired rows are still stored: {@code history} in whole windows.
   */
  final long history;

  final OptionalLong lookBack;

  private final OptionalLong ofFeed;

  /** By relation number. A reverse relation takes no input, and has none. */
  private final List<OptionalLong> ofDeclared = new ArrayList<>();

  RetentionOptions(OptionReader feed, GraphSchema schema, Windows windows) {
    history = windows.reach(feed.millis("history", Duration.ZERO));
    lookBack = FeedOptions.millisOrForever(feed, "look-back");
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
    return shortest().isPresent();
  }

  /** Empty if no edges expire. */
  OptionalLong shortest() {
    return ofDeclared.isEmpty()
        ? ofFeed
        : ofDeclared.stream().flatMapToLong(OptionalLong::stream).min();
  }
}
