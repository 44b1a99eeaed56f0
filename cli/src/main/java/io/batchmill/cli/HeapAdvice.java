package io.batchmill.cli;

import io.batchmill.feed.Feed;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.jobs.job.Job;
import java.util.Locale;
import java.util.stream.Collectors;

/** Builds the message that tells the user what to do about a full heap. */
final class HeapAdvice {
  private HeapAdvice() {}

  static String general() {
    long mebibytes = Runtime.getRuntime().maxMemory() >> 20;
    return String.format(
        Locale.ROOT,
        "out of memory: the heap of %,d MB is too small. Raise it, as in BATCHMILL_OPTS=-Xmx%dg",
        mebibytes,
        Math.max(1, Math.round(mebibytes * 2 / 1024.0)));
  }

  /** Adds a line for each feed, with what it keeps on the heap and the keys that shrink that. */
  static String of(Job job) {
    return job.feeds().stream()
        .map(feed -> "\n  " + feed.name() + " keeps there " + contents(feed.feed()))
        .collect(Collectors.joining("", general(), ""));
  }

  private static String contents(Feed feed) {
    boolean global = feed.settings().windows().isGlobal();
    String window = global ? "its whole input, which is one window" : "a window of records";
    String shorter = global ? "a 'window'" : "a shorter 'window'";
    return feed instanceof GraphFeed graph && graph.graph().nodeIds() == GraphSettings.NodeIds.AS_IS
        ? "%s, or parts of a very large one, and its batches; %s, more 'shards' or a lower 'batch-size' need less"
            .formatted(window, shorter)
        : "%s, and its dictionary; %s needs less".formatted(window, shorter);
  }
}
