package io.batchmill.labelled;

import io.batchmill.PublicApi;
import io.batchmill.columnar.Table;
import io.batchmill.feed.Splits;
import io.batchmill.plan.Cutter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list of labelled samples of any type, with the steps of a labelled feed. Each step
 * returns a new data set, so they compose in any order, and the same seed gives the same result.
 *
 * <pre>{@code
 * SplitDataset<Patch> splits =
 *     Dataset.of(patches, Patch::label)
 *         .clean(LabelFilter.ANY.dropping("unsure"))
 *         .split(Map.of("train", 0.8, "test", 0.2), seed)
 *         .map("train", train -> train.balance(Balance.OVERSAMPLE, seed).shuffle(seed));
 * }</pre>
 */
@PublicApi
public final class Dataset<T> {
  private static final double SHARE_TOLERANCE = 0.0011;
  private final List<Entry<T>> entries;

  /** Copies that balancing makes share an id, which keeps them in one split. */
  private record Entry<T>(T sample, String label, long id, long group) {}

  private Dataset(Stream<Entry<T>> entries) {
    this.entries = entries.toList();
  }

  /** The samples in their order. A label is any value, and counts as its text. */
  public static <T> Dataset<T> of(Collection<T> samples, Function<? super T, ?> labelOf) {
    List<Entry<T>> entries = new ArrayList<>();
    for (T sample : samples) {
      Object label = labelOf.apply(sample);
      if (label == null) {
        throw new IllegalArgumentException("sample " + entries.size() + " has no label");
      }
      entries.add(new Entry<>(sample, label.toString(), entries.size() + 1L, LinkedSamples.NO_KEY));
    }
    return new Dataset<>(entries.stream());
  }

  /** Keeps the samples of a group, such as a patient, in one split. Null is no group. */
  public Dataset<T> groupedBy(Function<? super T, ? extends @Nullable Object> groupOf) {
    return new Dataset<>(
        entries.stream()
            .map(
                entry -> {
                  Object group = groupOf.apply(entry.sample);
                  long key = LinkedSamples.key("group", group == null ? null : group.toString());
                  return new Entry<>(entry.sample, entry.label, entry.id, key);
                }));
  }

  public List<T> samples() {
    return entries.stream().map(Entry::sample).toList();
  }

  public int size() {
    return entries.size();
  }

  /** The number of samples in each class. */
  public SortedMap<String, Integer> counts() {
    SortedMap<String, Integer> counts = new TreeMap<>();
    entries.forEach(entry -> counts.merge(entry.label, 1, Integer::sum));
    return counts;
  }

  /** Each class's fraction of the samples. */
  public SortedMap<String, Double> ratios() {
    SortedMap<String, Double> ratios = new TreeMap<>();
    counts().forEach((label, count) -> ratios.put(label, (double) count / size()));
    return ratios;
  }

  /** The samples of one class. */
  public Dataset<T> ofClass(String label) {
    return new Dataset<>(entries.stream().filter(entry -> entry.label.equals(label)));
  }

  /** The samples whose labels pass the filter. */
  public Dataset<T> clean(LabelFilter filter) {
    List<Entry<T>> kept = new ArrayList<>();
    for (Entry<T> entry : entries) {
      String label = filter.clean(entry.label);
      if (label != null) {
        kept.add(new Entry<>(entry.sample, label, entry.id, entry.group));
      }
    }
    return new Dataset<>(kept.stream());
  }

  /** The samples in a uniformly random order. */
  public Dataset<T> shuffle(long seed) {
    return select(chooser(seed, "shuffle").take(size(), size()).toArray());
  }

  /** The first samples. Shuffle beforehand to get random ones. */
  public Dataset<T> clip(int most) {
    if (most < 0) {
      throw new IllegalArgumentException("cannot clip to " + most + " samples");
    }
    return select(SampleChooser.IN_ORDER.clip(most, size()));
  }

  /** Classes of one size. Samples keep their order, and repeats follow their original. */
  public Dataset<T> balance(Balance how, long seed) {
    int[] labels = labelIds();
    Map<Integer, int[]> classes =
        Table.group(IntStream.range(0, size()).toArray(), sample -> labels[sample]);
    return select(how.apply(classes, how.target(classes.values()), chooser(seed, "balance")));
  }

  /** Cleaned, oversampled and shuffled. */
  public Dataset<T> fair(LabelFilter filter, long seed) {
    return clean(filter).balance(Balance.OVERSAMPLE, seed).shuffle(seed);
  }

  /**
   * Random stratified splits, in order of name. Every sample lands in one, and each class's count
   * in each is less than 1 from its share, unless groups or repeats, which stay together, bend it.
   *
   * @param shares adding up to 1, give or take 0.001
   */
  public SplitDataset<T> split(Map<String, Double> shares, long seed) {
    SortedMap<String, Double> byName = new TreeMap<>(shares);
    return split(List.copyOf(byName.keySet()), List.copyOf(byName.values()), seed);
  }

  /** As {@link #split(Map, long)}, with the splits named "0", "1" and so on. */
  public SplitDataset<T> split(List<Double> shares, long seed) {
    return split(
        IntStream.range(0, shares.size()).mapToObj(Integer::toString).toList(), shares, seed);
  }

  private SplitDataset<T> split(List<String> names, List<Double> shares, long seed) {
    double sum = shares.stream().mapToDouble(Double::doubleValue).sum();
    if (!shares.stream().allMatch(share -> share >= 0) || Math.abs(sum - 1) > SHARE_TOLERANCE) {
      throw new IllegalArgumentException(
          "the shares must be from 0 to 1 and add up to 1, unlike " + shares);
    }
    ClassQuotas quotas =
        new ClassQuotas(new Splits(names, shares.stream().map(share -> share / sum).toList()));
    long[] ids = entries.stream().mapToLong(Entry::id).toArray();
    long[] groups = entries.stream().mapToLong(Entry::group).toArray();
    int[] splits =
        new Stratifier(quotas)
            .split(
                labelIds(),
                LinkedSamples.of(ids, groups, key -> LinkedSamples.NO_SPLIT),
                chooser(seed, "split"));
    Map<Integer, int[]> members =
        Table.group(IntStream.range(0, size()).toArray(), sample -> splits[sample]);
    Map<String, Dataset<T>> parts = new LinkedHashMap<>();
    for (int split = 0; split < names.size(); split++) {
      parts.put(names.get(split), select(members.getOrDefault(split, new int[0])));
    }
    return new SplitDataset<>(parts);
  }

  /** Consecutive batches, the last of which may be short. */
  public List<List<T>> batches(int batchSize) {
    return batches(batchSize, true);
  }

  /** Consecutive batches, without the samples that do not fill the last. */
  public List<List<T>> fullBatches(int batchSize) {
    return batches(batchSize, false);
  }

  private List<List<T>> batches(int batchSize, boolean withShort) {
    Cutter.Cuts cuts = Cutter.bySize(batchSize).cut(IntStream.range(0, size()).toArray());
    Stream<int[]> rest = Stream.of(cuts.leftover()).filter(last -> withShort && last.length > 0);
    return Stream.concat(cuts.full().stream(), rest).map(batch -> select(batch).samples()).toList();
  }

  private int[] labelIds() {
    Map<String, Integer> ids = new HashMap<>();
    return entries.stream()
        .mapToInt(entry -> ids.computeIfAbsent(entry.label, unused -> ids.size()))
        .toArray();
  }

  private Dataset<T> select(int[] indexes) {
    return new Dataset<>(Arrays.stream(indexes).mapToObj(entries::get));
  }

  private static SampleChooser chooser(long seed, String purpose) {
    return new SampleChooser(true, seed).derive(purpose);
  }
}
