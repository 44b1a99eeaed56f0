package io.batchmill.cli.audit;

import io.batchmill.graph.GraphFeed;
import io.batchmill.options.OptionReader;
import java.util.List;

/**
 * The settings that say how long an edge lives and how it looks.
 *
 * @param retention in milliseconds; negative keeps every edge
 */
record GraphRules(
    long window,
    long retention,
    boolean replacesDuplicates,
    boolean sumsWeights,
    boolean showsIds,
    boolean showsTimes) {
  /** Reads two keys from the job file, as the job holds them in types of its adjacency code. */
  static GraphRules of(GraphFeed feed, OptionReader keys) {
    List<String> fields = keys.list("edge-fields");
    return new GraphRules(
        feed.settings().windows().length(),
        feed.graph().retention(),
        keys.has("duplicates") && !keys.isKeyword("duplicates", "keep"),
        keys.isKeyword("duplicates", "sum"),
        fields.stream().anyMatch("id"::equalsIgnoreCase),
        fields.stream().anyMatch("time"::equalsIgnoreCase));
  }

  /** The start of the first window that no longer has an edge of this time. */
  long expiry(long time) {
    return retention < 0 ? Arrival.NEVER : Timeline.windowOf(time + retention, window) + window;
  }
}
