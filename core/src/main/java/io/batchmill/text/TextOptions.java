package io.batchmill.text;

import io.batchmill.feed.FeedSettings;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Reads the keys of a text feed. */
public final class TextOptions {
  private static final List<String> FIELDS =
      List.of("input_ids", "text", "tokens", "messages", "prompt");
  private static final int MAX_WIDTH = 1 << 20;
  private static final int DEFAULT_LENGTH = 2048;
  private static final int MAX_BATCH_CELLS = 1 << 26;

  private TextOptions() {}

  /** Takes paths as relative to the working directory. */
  public static TextFeed read(FeedSettings settings, OptionReader feed) {
    return read(settings, feed, Path.of(""));
  }

  /** Also reads the files that the keys name, so that the feed carries what they hold. */
  public static TextFeed read(FeedSettings settings, OptionReader feed, Path folder) {
    feed.describe("buckets", "`auto`, or a list of widths", "`auto`");
    feed.describe(
        "tokenizer", "`whitespace`, a model's folder or a `tokenizer.json`", "`whitespace`");
    feed.mapping("vocabulary").describe("file", "A `dictionary.jsonl`", "");
    BatchShape shape = shape(feed);
    if (shape.maxTokens() == 0 && (long) shape.widest() * settings.batchSize() > MAX_BATCH_CELLS) {
      throw feed.error(
          "batch-size",
          "times the widest width, " + shape.widest() + ", must be at most " + MAX_BATCH_CELLS);
    }
    VocabularyOptions vocabulary = VocabularyOptions.read(feed, folder);
    List<String> fields = fields(feed.mapping("input").mapping("fields"));
    TextSettings.TrainOn trainOn = feed.choice("train-on", TextSettings.TrainOn.ANSWERS);
    return new TextFeed(
        shape.maxTokens() == 0 ? settings : withBatchSizeFromMaxTokens(settings, shape),
        new TextSettings(
            fields,
            vocabulary.tokenizer(),
            vocabulary.vocabulary(),
            vocabulary.padId(),
            vocabulary.unknownId(),
            vocabulary.endToken(),
            vocabulary.specialIds(),
            ChatTemplates.read(
                feed,
                folder,
                vocabulary,
                trainOn == TextSettings.TrainOn.ANSWERS,
                fields.equals(List.of("messages"))),
            shape,
            feed.choice("overlong", TextSettings.Overlong.SPLIT),
            trainOn,
            feed.choice("labels", TextSettings.Labels.ALIGNED),
            readId(feed, "ignore-label", -100),
            layout(feed, shape),
            Mix.read(feed)));
  }

  private static TextSettings.Layout layout(OptionReader feed, BatchShape shape) {
    TextSettings.Layout layout = feed.choice("layout", TextSettings.Layout.NT);
    if (layout == TextSettings.Layout.FLAT && shape.maxTokens() == 0) {
      throw feed.missing(
          "max-tokens", "is required with layout: flat, as the limit of its one row");
    } else if (layout == TextSettings.Layout.FLAT && !shape.packed() && !shape.isAutomatic()) {
      throw feed.error("buckets", "cannot go with layout: flat, which pads nothing");
    }
    return layout;
  }

  /** The field that the job file names is the only one read, whatever else a record has. */
  private static List<String> fields(OptionReader mapping) {
    List<String> named =
        FIELDS.stream()
            .filter(
                field ->
                    mapping.has(field) || (field.equals("prompt") && mapping.has("completion")))
            .toList();
    if (named.size() > 1) {
      throw mapping.error(named.get(1), "cannot go with " + named.get(0) + "; name one of them");
    }
    return named.isEmpty() ? FIELDS : named;
  }

  private static BatchShape shape(OptionReader feed) {
    int maxTokens = feed.integer("max-tokens", 0, 1, MAX_BATCH_CELLS);
    if (maxTokens > 0 && feed.has("batch-size")) {
      throw feed.error("max-tokens", "takes the place of batch-size; set one of them");
    }
    int pack = feed.integer("pack", 0, 1, MAX_WIDTH);
    BatchShape shape = pack > 0 ? packed(feed, pack, maxTokens) : bucketed(feed, maxTokens);
    if (maxTokens > 0 && maxTokens < shape.widest()) {
      throw feed.error("max-tokens", "must be at least the widest width, " + shape.widest());
    }
    return shape;
  }

  private static BatchShape packed(OptionReader feed, int width, int maxTokens) {
    if (buckets(feed).length > 0) {
      throw feed.error("buckets", "cannot go with pack, whose rows all have one width");
    }
    return new BatchShape(
        new int[] {width}, true, feed.integer("max-length", width, 1, width), maxTokens);
  }

  private static BatchShape bucketed(OptionReader feed, int maxTokens) {
    int[] buckets = buckets(feed);
    if (buckets.length == 0) {
      int defaultValue = maxTokens > 0 ? Math.min(maxTokens, DEFAULT_LENGTH) : DEFAULT_LENGTH;
      return new BatchShape(
          buckets, false, feed.integer("max-length", defaultValue, 1, MAX_WIDTH), maxTokens);
    } else if (feed.has("max-length")) {
      throw feed.error(
          "max-length", "goes with buckets: auto; with a list, the widest bucket is the limit");
    }
    return new BatchShape(buckets, false, buckets[buckets.length - 1], maxTokens);
  }

  private static int[] buckets(OptionReader feed) {
    return feed.isKeyword("buckets", "auto")
        ? new int[0]
        : Arrays.stream(feed.integers("buckets", 1, MAX_WIDTH)).sorted().distinct().toArray();
  }

  /**
   * Sets the batch size to the fewest rows that a full batch can have. The warning about nearly
   * empty batches compares with it.
   */
  private static FeedSettings withBatchSizeFromMaxTokens(FeedSettings settings, BatchShape shape) {
    return new FeedSettings(
        settings.name(),
        settings.seed(),
        settings.kernels(),
        settings.windows(),
        settings.timeUnit(),
        shape.maxTokens() / shape.widest(),
        settings.shuffle(),
        settings.remainder(),
        settings.epochs(),
        settings.splits());
  }

  static int readId(OptionReader feed, String key, int defaultValue) {
    return feed.integer(key, defaultValue, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }
}
