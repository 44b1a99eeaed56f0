package io.batchmill.cli.audit.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.InputDefinition;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.ConfiguredFeed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The items of a feed's input, and how far the settings let batches differ from "each item once per
 * epoch". A subclass for each kind of feed reduces input records and batch rows to comparable keys.
 */
public abstract class FeedModel {
  /** An item can be only in the split that its record names, or that its time gives it. */
  private record KeyInSplit(Object key, String split) {}

  public final FeedSettings settings;
  public final Timeline timeline;

  /** What messages call an item: "target", "sentence" or "sample". */
  public final String noun;

  /** What its split keys stand for, in a message. */
  private final String splitKeyNoun;

  private final Map<Object, EqualItems> byKey = new HashMap<>();
  private final NamedSplits namedSplits = new NamedSplits();
  private final List<Item> items = new ArrayList<>();

  protected FeedModel(ConfiguredFeed feed, String noun, String splitKeyNoun) {
    this.settings = feed.feed().settings();
    this.timeline = new Timeline(settings.windows(), feed.inputs());
    this.noun = noun;
    this.splitKeyNoun = splitKeyNoun;
  }

  /** Calls {@link #addItem} for each item of an accepted record. */
  public abstract void read(Fields fields, Arrival arrival) throws Rejection;

  /** The key of each item in a batch. */
  public abstract List<?> keys(Batch batch);

  /** Returns the split that a record names, or null if the job chooses it. */
  protected final @Nullable String readSplit(Fields fields, List<Object> splitKeys, Arrival arrival)
      throws Rejection {
    if (!settings.splits().areNamedByRows()) {
      return null;
    }
    String split = fields.required("split");
    namedSplits.add(splitKeys, split, arrival);
    return split;
  }

  public final void reportNamedSplits(Findings findings) {
    namedSplits.report(splitKeyNoun, findings);
  }

  /**
   * Adds an item of the input.
   *
   * @param key all that a batch shows of it
   * @param split null if the job chooses it
   * @param splitKeys the job must choose the same split for items that share one of these
   */
  protected final void addItem(
      Object key, int group, @Nullable String split, List<Object> splitKeys, Arrival arrival) {
    Item item = new Item(arrival, group, split != null && !split.equals(Splits.TRAIN));
    List<Object> binding = split == null ? splitKeys : List.of();
    byKey
        .computeIfAbsent(
            split == null ? key : new KeyInSplit(key, split), unused -> new EqualItems(binding))
        .add(item, binding);
    items.add(item);
  }

  public final void endInput() {
    byKey.values().forEach(EqualItems::sort);
  }

  public final @Nullable EqualItems find(Object key, Batch batch) {
    return byKey.get(
        settings.splits().shares().isEmpty() ? new KeyInSplit(key, batch.split()) : key);
  }

  /** All items, sorted once the timeline has set their latest ticks. */
  public final List<Item> itemsByLatestTick() {
    items.sort(Comparator.comparingLong(item -> item.arrival.latestTick));
    return items;
  }

  public final boolean hasSplits() {
    return settings.splits().names().size() > 1;
  }

  /** Whether it is the job that puts each item into one of several splits. */
  public final boolean choosesSplits() {
    return hasSplits() && !settings.splits().shares().isEmpty();
  }

  public final boolean dropsRemainder() {
    return settings.remainder() == FeedSettings.Remainder.DROP;
  }

  public final boolean carriesRemainder() {
    return settings.remainder() == FeedSettings.Remainder.CARRY;
  }

  /** The most items that one group of one split can have left over without filling a batch. */
  public long maxRemainder() {
    return settings.batchSize() - 1L;
  }

  /** The most items that a window keeps. */
  public long clip() {
    return Long.MAX_VALUE;
  }

  /** Whether the feed may repeat items in training, to balance classes or to mix sources. */
  public boolean repeatsItems() {
    return false;
  }

  /** Whether the feed may leave items out, to balance classes or to mix sources. */
  public boolean thinsItems() {
    return false;
  }

  /** Whether a split key still has its split, this many milliseconds after its last window. */
  public boolean remembersSplit(long millis) {
    return true;
  }

  /** Whether the feed may reject this record because of other records in its window. */
  public boolean mayRejectAtClose(Fields fields, Arrival arrival) throws Rejection {
    return false;
  }

  /** Is told of each such record that the feed has rejected. */
  public void rejectedAtClose(Fields fields, Arrival arrival) throws Rejection {}

  /** Whether the feed may reject a record of this input because idleness has moved it. */
  public boolean rejectsMovedRecords(InputDefinition input) {
    return false;
  }

  /** What a fault adds about a key of {@link #keys} that no item has. */
  public String describeKey(Object key) {
    return "";
  }

  /** Reduces content to 128 bits, so that the input need not stay in memory. */
  static UUID digest(String content) {
    return UUID.nameUUIDFromBytes(content.getBytes(UTF_8));
  }
}
