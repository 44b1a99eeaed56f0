package io.batchmill.text;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.counts.SourceCount;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * Thins and repeats a pane's training sentences, so that each source has its share of the tokens
 * that the pane came with. The sources that are present divide the shares of the absent ones, which
 * are owed nothing for it later.
 */
final class SourceMixer implements Feed.PanePreparer {
  private static final StoredFormat FORMAT = new StoredFormat("errors of the mix", 1);
  private static final String NAME = "mix";

  private final FeedSettings settings;
  private final Mix mix;
  private final StateStore store;

  /** The tokens that each source is short of, because sentences are taken whole. */
  private final double[] owed;

  SourceMixer(FeedSettings settings, Mix mix, StateStore store) {
    this.settings = settings;
    this.mix = mix;
    this.store = store;
    this.owed = new double[mix.sources().size()];
    store
        .find(FORMAT, NAME)
        .ifPresent(in -> Arrays.setAll(owed, source -> Double.longBitsToDouble(in.getLong())));
  }

  @Override
  public Table prepare(RowBlock pane, Counts counts) {
    Table table = pane.table();
    ListColumn sentences = table.list(TextFeed.TOKENS);
    int[] training =
        IntStream.range(0, table.size())
            .filter(row -> table.column(RowBlock.SPLIT).get(row) == settings.splits().train())
            .toArray();
    SortedMap<Integer, int[]> bySource =
        Table.group(training, table.column(TextFeed.SOURCE)::getInt);
    long tokens = tokens(training, sentences);
    double presentShares = bySource.keySet().stream().mapToDouble(mix.shares()::get).sum();
    int[] copies = new int[table.size()];
    Arrays.fill(copies, 1);
    bySource.forEach(
        (source, rows) -> {
          double share = mix.shares().get(source);
          owed[source] += share == 0 ? 0 : tokens * share / presentShares;
          long key = Seeds.derive(Seeds.derive(settings.paneSeed(pane.tick()), NAME), source);
          long taken = take(rows, sentences, owed[source], key, copies);
          owed[source] -= taken;
          String name = mix.sources().get(source);
          counts.add(SourceCount.RECEIVED_TOKENS.of(name), tokens(rows, sentences));
          counts.add(SourceCount.TOKENS.of(name), taken);
          long thinned = Arrays.stream(rows).filter(row -> copies[row] == 0).count();
          long repeated = Arrays.stream(rows).mapToLong(row -> Math.max(0, copies[row] - 1)).sum();
          counts.add(SourceCount.THINNED.of(name), thinned);
          counts.add(SourceCount.REPEATED.of(name), repeated);
          counts.add("thinned", thinned);
          counts.add("repeated", repeated);
        });
    return table.select(passByPass(copies));
  }

  /**
   * Sets how often each row is taken, and returns their tokens. Every row is taken as often as all
   * fit, and then rows in a random order for as long as that comes closer to the target.
   */
  private static long take(
      int[] rows, ListColumn sentences, double target, long key, int[] copies) {
    long all = tokens(rows, sentences);
    int passes = (int) Math.max(0, target / all);
    long taken = passes * all;
    boolean wantsMore = true;
    for (int i = 0; i < rows.length; i++) {
      int row = rows[Permutation.at(key, rows.length, i)];
      wantsMore &= taken + sentences.length(row) / 2.0 <= target;
      taken += wantsMore ? sentences.length(row) : 0;
      copies[row] = wantsMore ? passes + 1 : passes;
    }
    return taken;
  }

  /** Lists first copies, then second ones, and so on, which keeps them apart without a shuffle. */
  private static int[] passByPass(int[] copies) {
    IntArrayList order = new IntArrayList();
    int[] rows = IntStream.range(0, copies.length).toArray();
    for (int pass = 0; rows.length > 0; pass++) {
      int done = pass;
      rows = Arrays.stream(rows).filter(row -> copies[row] > done).toArray();
      order.addElements(order.size(), rows);
    }
    return order.toIntArray();
  }

  private static long tokens(int[] rows, ListColumn sentences) {
    return Arrays.stream(rows).mapToLong(sentences::length).sum();
  }

  @Override
  public void save() {
    store.write(
        FORMAT,
        NAME,
        out -> Arrays.stream(owed).mapToLong(Double::doubleToLongBits).forEach(out::putLong));
  }
}
