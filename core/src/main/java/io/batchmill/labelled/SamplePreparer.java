package io.batchmill.labelled;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Clips, splits and balances each pane's samples, and remembers what later panes depend on. */
final class SamplePreparer implements Feed.PanePreparer {
  private static final StoredFormat FORMAT = new StoredFormat("progress of samples", 1);
  private static final String PROGRESS = "samples";

  private final FeedSettings settings;
  private final LabelledSettings labelled;
  private final StateStore store;
  private final ClassQuotas quotas;
  private final SplitMemory splitMemory;
  private int featureCount = LabelledSettings.DISCOVERED;
  private boolean withPayloads;
  private long window = Long.MIN_VALUE;
  private long takenInWindow;

  SamplePreparer(FeedSettings settings, LabelledSettings labelled, StateStore store) {
    this.settings = settings;
    this.labelled = labelled;
    this.store = store;
    this.quotas = new ClassQuotas(settings.splits());
    this.splitMemory = new SplitMemory(store);
    quotas.load(store);
    store.find(FORMAT, PROGRESS).ifPresent(this::restore);
  }

  private void restore(WireReader in) {
    List<String> splits = in.getAll(WireReader::getText);
    if (!splits.equals(settings.splits().names())) {
      throw new IllegalStateException(
          "the state has the splits "
              + splits
              + ", but the settings have "
              + settings.splits().names());
    }
    featureCount = in.getInt();
    withPayloads = in.getFlag();
    window = in.getLong();
    takenInWindow = in.getLong();
    if (featureCount != LabelledSettings.DISCOVERED
        && labelled.featureCount() != LabelledSettings.DISCOVERED
        && featureCount != labelled.featureCount()) {
      throw new IllegalStateException(
          "the state has samples of "
              + featureCount
              + " features, but feature-count is "
              + labelled.featureCount());
    }
  }

  @Override
  public Table prepare(RowBlock pane, Counts counts) {
    if (settings.windows().start(pane.tick()) != window) {
      window = settings.windows().start(pane.tick());
      takenInWindow = 0;
    }
    SampleChooser chooser = new SampleChooser(settings.shuffle(), settings.paneSeed(pane.tick()));
    Table clipped = clip(rejectOtherFeatureCounts(pane, counts), chooser.derive("clip"), counts);
    Table split = split(pane.with(clipped), chooser.derive("split"), counts);
    if (labelled.encoding() != LabelEncoding.NUMBER) {
      countClasses(pane.with(split), counts);
    }
    Table balanced =
        ClassBalancer.balance(
            settings,
            labelled.balance(),
            pane.with(split),
            split.column(LabelledFeed.LABEL),
            counts);
    withPayloads |= balanced.column(LabelledFeed.WITH_PAYLOADS).max() > 0;
    return balanced.with(
        LabelledFeed.WITH_PAYLOADS, Column.constant(balanced.size(), withPayloads ? 1 : 0));
  }

  /**
   * Keeps the samples that have the feed's number of features. The source's readers run in parallel
   * and cannot agree on that number, so the commonest in the first pane sets it.
   */
  private Table rejectOtherFeatureCounts(RowBlock pane, Counts counts) {
    ListColumn features = pane.table().list(LabelledFeed.FEATURES);
    if (featureCount == LabelledSettings.DISCOVERED) {
      Comparator<int[]> commonerOrEarlier =
          Comparator.<int[]>comparingInt(rows -> rows.length).thenComparingInt(rows -> -rows[0]);
      featureCount =
          features.length(
              Collections.max(
                  Table.group(rows(pane.table()).toArray(), features::length).values(),
                  commonerOrEarlier)[0]);
    }
    rows(pane.table())
        .filter(row -> features.length(row) != featureCount)
        .forEach(
            row ->
                SampleRejection.add(
                    pane,
                    row,
                    labelled.encoding(),
                    "'features' has "
                        + features.length(row)
                        + " values, but the feed's first samples have "
                        + featureCount
                        + "; if they are the wrong ones, start afresh with feature-count set",
                    counts));
    return pane.table().filter(row -> features.length(row) == featureCount);
  }

  private Table clip(Table samples, SampleChooser chooser, Counts counts) {
    int taken = (int) Math.min(samples.size(), Math.max(0, labelled.clip() - takenInWindow));
    takenInWindow += taken;
    counts.add("clipped", samples.size() - taken);
    return taken == samples.size() ? samples : samples.select(chooser.clip(taken, samples.size()));
  }

  private Table split(RowBlock pane, SampleChooser chooser, Counts counts) {
    Table samples = pane.table();
    if (settings.splits().names().size() == 1 || settings.splits().areNamedByRows()) {
      return samples;
    }
    int rememberedBefore = splitMemory.size();
    if (labelled.splitMemory() != LabelledSettings.FOREVER) {
      splitMemory.forget(window - labelled.splitMemory());
    }
    long[] ids = samples.column(LabelledFeed.ID_KEY).toLongs();
    long[] groups = samples.column(LabelledFeed.GROUP_KEY).toLongs();
    int[] splits =
        new Stratifier(quotas)
            .split(
                samples.column(LabelledFeed.LABEL).toInts(),
                LinkedSamples.of(ids, groups, splitMemory::split),
                chooser);
    long end = settings.windows().end(window);
    for (int row = 0; row < splits.length; row++) {
      if (splits[row] == Stratifier.NONE) {
        SampleRejection.add(
            pane,
            row,
            labelled.encoding(),
            "its 'id' already belongs to one split and its 'group' to another, so it would leak in"
                + " either",
            counts);
      } else {
        splitMemory.remember(ids[row], splits[row], end);
        splitMemory.remember(groups[row], splits[row], end);
      }
    }
    counts.add("remembered", splitMemory.size() - rememberedBefore);
    return samples
        .with(RowBlock.SPLIT, Column.of(splits))
        .filter(row -> splits[row] != Stratifier.NONE);
  }

  private void countClasses(RowBlock pane, Counts counts) {
    Table samples = pane.table();
    Table.group(rows(samples).toArray(), samples.column(RowBlock.SPLIT)::getInt)
        .forEach(
            (split, members) ->
                classes(samples, members)
                    .forEach(
                        (label, ofClass) ->
                            counts.add(
                                ClassCount.of(
                                        settings.splits().names().get(split),
                                        label,
                                        LabelledFeed.label(pane, ofClass[0], labelled.encoding()))
                                    .name(),
                                ofClass.length)));
  }

  private static Map<Integer, int[]> classes(Table samples, int[] rows) {
    return Table.group(rows, samples.column(LabelledFeed.LABEL)::getInt);
  }

  private static IntStream rows(Table samples) {
    return IntStream.range(0, samples.size());
  }

  @Override
  public void save() {
    quotas.save(store);
    splitMemory.save();
    store.write(
        FORMAT,
        PROGRESS,
        out ->
            out.putAll(settings.splits().names(), out::putText)
                .putInt(featureCount)
                .putFlag(withPayloads)
                .putLong(window)
                .putLong(takenInWindow));
  }
}
