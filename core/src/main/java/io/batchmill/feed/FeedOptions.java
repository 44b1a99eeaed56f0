package io.batchmill.feed;

import io.batchmill.input.TimestampUnit;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.options.OptionReader;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.lang3.math.NumberUtils;

/** Reads the keys that every feed has. */
public final class FeedOptions {
  private static final int MAX_BATCH_SIZE = 1 << 20;
  private static final long MAX_DURATION_MILLIS = Duration.ofDays(365L * 10_000).toMillis();
  private static final BigDecimal SHARE_TOLERANCE = new BigDecimal("0.0011");

  private FeedOptions() {}

  /** Reads the seed and the kernels from the job's options, and the rest from the feed's. */
  public static FeedSettings read(
      String name, OptionReader job, OptionReader feed, boolean readsFiles) {
    feed.describe("window", "A duration, or `all`", "`10 s` for topics, `all` for files");
    feed.describe("splits", "Names and their shares, or a list of names", "All `train`");
    boolean globalWindow = feed.isKeyword("window", "all") || (readsFiles && !feed.has("window"));
    FeedSettings settings =
        new FeedSettings(
            name,
            job.number("seed", 0, Long.MIN_VALUE, Long.MAX_VALUE),
            job.choice("kernels", KernelChoice.AUTO),
            Backfill.windows(
                feed, globalWindow ? 0 : millis(feed, "window", Duration.ofSeconds(10), 1)),
            feed.mapping("input").choice("time-unit", TimestampUnit.MS),
            feed.integer("batch-size", 512, 1, MAX_BATCH_SIZE),
            feed.flag("shuffle", true),
            feed.choice("remainder", FeedSettings.Remainder.EMIT),
            feed.integer("epochs", 1, 1, 1_000_000),
            feed.has("splits") ? splits(feed) : Splits.ALL_TRAIN);
    if (settings.remainder() == FeedSettings.Remainder.CARRY && settings.epochs() > 1) {
      throw feed.error("remainder", "carry needs epochs: 1");
    }
    return settings;
  }

  /** Reads a duration that is short enough to be added to any time without overflow. */
  public static long millis(OptionReader options, String key, Duration defaultValue, long min) {
    long millis = options.millis(key, defaultValue);
    if (millis < min || millis > MAX_DURATION_MILLIS) {
      throw options.error(key, "must be from " + min + " ms to 10,000 years");
    }
    return millis;
  }

  /** Empty if the key is absent or {@code forever}. */
  public static OptionalLong millisOrForever(OptionReader options, String key) {
    options.describe(key, "A duration", "`forever`");
    // This default is never used. It is negative so that the saved settings cannot mistake any real
    // duration for it.
    return !options.has(key) || options.isKeyword(key, "forever")
        ? OptionalLong.empty()
        : OptionalLong.of(millis(options, key, Duration.ofMillis(-1), 0));
  }

  /** Reads the splits and sorts them by name, so that their order in the file changes nothing. */
  private static Splits splits(OptionReader feed) {
    Splits splits = feed.isList("splits") ? listedSplits(feed) : splitsWithShares(feed);
    if (splits.train() < 0) {
      throw feed.error("splits", "one split must be named train");
    }
    return splits;
  }

  private static Splits listedSplits(OptionReader feed) {
    List<String> names = feed.list("splits").stream().sorted().toList();
    if (!names.isEmpty() && names.stream().allMatch(NumberUtils::isParsable)) {
      throw feed.error("splits", "shares need names, as in {train: 0.8, test: 0.2}");
    } else if (Set.copyOf(names).size() < names.size()) {
      throw feed.error("splits", "a name is listed twice");
    }
    return new Splits(names, List.of());
  }

  private static Splits splitsWithShares(OptionReader feed) {
    SortedMap<String, Double> shares = shares(feed, "splits");
    return new Splits(List.copyOf(shares.keySet()), List.copyOf(shares.values()));
  }

  /** Reads a mapping of names to shares that add up to 1. */
  public static SortedMap<String, Double> shares(OptionReader feed, String key) {
    OptionReader options = feed.mapping(key);
    SortedMap<String, BigDecimal> shares = new TreeMap<>();
    for (String split : options.keys()) {
      shares.put(split, share(options, split));
    }
    BigDecimal sum = shares.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    if (sum.subtract(BigDecimal.ONE).abs().compareTo(SHARE_TOLERANCE) > 0) {
      throw feed.error(
          key, "the shares must add up to 1, not " + sum.stripTrailingZeros().toPlainString());
    }
    SortedMap<String, Double> scaled = new TreeMap<>();
    shares.forEach((name, share) -> scaled.put(name, share.doubleValue() / sum.doubleValue()));
    return scaled;
  }

  private static BigDecimal share(OptionReader splits, String split) {
    // Parsing as a double bounds the exponent. BigDecimal would take minutes to apply a huge one.
    double share = NumberUtils.toDouble(splits.requiredText(split), Double.NaN);
    if (share < 0) {
      throw splits.error(split, "must not be negative");
    } else if (!Double.isFinite(share)) {
      throw splits.error(split, "must be a share from 0 to 1, such as 0.8");
    }
    return new BigDecimal(share, MathContext.DECIMAL64).setScale(15, RoundingMode.HALF_EVEN);
  }
}
