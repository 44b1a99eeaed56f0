package io.batchmill.feed;

import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.options.OptionReader;
import io.batchmill.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The history that an input reads from files before its topic.
 *
 * @param until the files' rows before this time are used, and the topic's from it on
 * @param timeUnit of the files' numeric times
 */
public record Backfill(long until, TimestampUnit timeUnit) {
  public static final String KEY = "backfill";

  /** Reads the key of one input, if it has it. */
  public static Optional<Backfill> read(OptionReader input) {
    input.describe(KEY, "The keys of a file input, with until and window", "");
    if (!input.has(KEY)) {
      return Optional.empty();
    }
    OptionReader options = input.mapping(KEY);
    TimestampUnit unit = options.choice("time-unit", input.choice("time-unit", TimestampUnit.MS));
    try {
      return Optional.of(new Backfill(unit.parse(options.requiredText("until")), unit));
    } catch (Rejection e) {
      throw options.error("until", "must be the time at which the topic takes over: " + e.reason());
    }
  }

  /** Returns a feed's windows, with those that its backfills ask for. */
  static Windows windows(OptionReader feed, long length) {
    Windows windows = new Windows(length);
    for (OptionReader input : inputs(feed)) {
      Optional<Backfill> backfill = read(input);
      if (backfill.isEmpty() || !input.mapping(KEY).has("window")) {
        continue;
      }
      OptionReader options = input.mapping(KEY);
      long own = FeedOptions.millis(options, "window", Duration.ZERO, 1);
      if (windows.isGlobal()) {
        throw options.error("window", "cannot be set when the feed is one window");
      } else if (windows.hasBackfill() && own != windows.backfillLength()) {
        throw options.error(
            "window", "must be that of the other inputs, which share their windows");
      }
      // Longer windows would hold back the live rows of the input whose history ends first.
      long end = new Windows(length).start(backfill.get().until());
      windows =
          new Windows(
              length, own, windows.hasBackfill() ? Math.min(end, windows.backfillEnd()) : end);
    }
    return windows;
  }

  /** The windows are needed before the kind of feed has said which inputs it has. */
  private static List<OptionReader> inputs(OptionReader feed) {
    List<OptionReader> inputs = new ArrayList<>(List.of(feed.mapping("input")));
    for (String key : feed.keys()) {
      if (key.equals("targets") && feed.isKeyword("kind", "graph")) {
        inputs.add(feed.mapping(key));
      } else if (key.equals("node-features") && feed.isKeyword("kind", "graph")) {
        OptionReader byType = feed.mapping(key);
        byType.keys().stream().filter(byType::isMapping).map(byType::mapping).forEach(inputs::add);
      }
    }
    return inputs;
  }
}
