package io.batchmill.labelled;

import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.options.OptionReader;
import java.util.List;
import java.util.Set;

/** Reads the keys of a labelled feed. */
public final class LabelledOptions {
  private LabelledOptions() {}

  public static LabelledFeed read(FeedSettings settings, OptionReader feed) {
    if (settings.splits().names().size() > LabelledSettings.MAX_SPLITS) {
      throw feed.error("splits", "there can be at most " + LabelledSettings.MAX_SPLITS);
    }
    feed.describe("clip", "A number of samples", "");
    feed.describe("feature-count", "A number", "The commonest in the first window");

    feed.describe("drop-labels", "A list", "");
    feed.describe("keep-labels", "A list", "");
    LabelFilter filter = filter(feed);
    LabelEncoding encoding = LabelEncoding.read(feed, filter.type());
    Balance balance = balance(feed, encoding);
    return new LabelledFeed(
        settings,
        new LabelledSettings(
            filter,
            encoding,
            feed.number("clip", Long.MAX_VALUE, 1, Long.MAX_VALUE),
            balance,
            feed.integer("feature-count", LabelledSettings.DISCOVERED, 0, Integer.MAX_VALUE),
            FeedOptions.millisOrForever(feed, "split-memory").orElse(LabelledSettings.FOREVER)));
  }

  /** Reads {@code balance}, which must suit the encoding of the labels. */
  public static Balance balance(OptionReader feed, LabelEncoding encoding) {
    // YAML 1.1 tools rewrite off as false.
    Balance balance =
        feed.isKeyword("balance", "false") ? Balance.OFF : feed.choice("balance", Balance.OFF);
    if (encoding == LabelEncoding.NUMBER && balance != Balance.OFF) {
      throw feed.error("balance", "needs classes, and label-type: number has none");
    }
    return balance;
  }

  private static LabelFilter filter(OptionReader feed) {
    List<String> kept = feed.list("keep-labels");
    LabelFilter filter =
        new LabelFilter(
            feed.choice("label-type", LabelFilter.Type.ANY),
            Set.copyOf(feed.list("drop-labels")),
            Set.copyOf(kept));
    if (feed.has("keep-labels") && kept.stream().allMatch(label -> filter.clean(label) == null)) {
      throw feed.error(
          "keep-labels", "must list a label that label-type and drop-labels let through");
    }
    return filter;
  }
}
