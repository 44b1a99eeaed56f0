package io.batchmill.diagnosis;

import io.batchmill.dictionary.Dictionary;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Tally;
import io.batchmill.graph.GraphFeed;
import io.batchmill.input.Warning;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.plan.Planner;
import io.batchmill.state.MemoryCells;
import io.batchmill.state.Store;
import io.batchmill.window.Holding;
import io.batchmill.window.Intake;
import io.batchmill.window.Rows;
import io.batchmill.window.Windows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Plans the batches of an input's first records in memory, to find the warnings of its job. */
public final class Trial {
  private static final int MOST_RECORDS = 100_000;
  private static final int MOST_WEIGHT = 1 << 18;
  private static final int MOST_BATCHES = 10_000;

  private final Feed feed;
  private final Dictionary dictionary;
  private final Holding holding;
  private final Tally counts = new Tally();
  private long weight;

  public Trial(Feed feed) {
    this.feed = feed;
    this.dictionary = new Dictionary(feed.spaces(), store());
    Map<Integer, Store> shelves = new HashMap<>();
    for (int shelf = 0; shelf < Holding.SHELVES; shelf++) {
      shelves.put(shelf, store());
    }
    this.holding = new Holding(feed, shelves);
  }

  private static Store store() {
    return new Store(new MemoryCells());
  }

  public void add(Intake intake) {
    intake.blocks().forEach(holding::add);
    intake.keys().forEach(dictionary::add);
    intake.tally().counts().forEach(counts::add);
    intake.tally().warnings().forEach(counts::warn);
    weight += intake.blocks().stream().mapToLong(Rows::weight).sum();
  }

  public boolean isFull() {
    return counts.get(Tally.READ) >= MOST_RECORDS || weight >= MOST_WEIGHT;
  }

  /**
   * The warnings of what has been added.
   *
   * @param bounded whether the input ends where it ends now
   */
  public List<Warning> warnings(boolean bounded) {
    boolean whole = plan() && !isFull();
    Diagnosis.of(feed, counts::get, whole && bounded).stream()
        .filter(warning -> whole || !restMayMend(warning.cause()))
        .forEach(counts::warn);
    return List.copyOf(counts.warnings());
  }

  /** The rest of the input may fill the same windows, or bring other groups. */
  private boolean restMayMend(String cause) {
    return cause.equals(Diagnosis.THIN_BATCHES)
        || (cause.equals(Diagnosis.EMPTY_SPLIT) && feed instanceof LabelledFeed);
  }

  /** Returns whether it got to the last batch. */
  private boolean plan() {
    Planner planner = new Planner(feed, new CpuKernels(), store());
    dictionary.close(Windows.END, entry -> {}, holding::add);
    holding.release(
        Windows.END,
        counts,
        rows -> {
          Rows batched =
              feed instanceof GraphFeed graph ? rows.with(graph.targets(rows.table())) : rows;
          if (batched.table().size() > 0) {
            planner.add(batched);
          }
        });
    planner.close(Windows.END);
    while (counts.get(Tally.BATCHES) < MOST_BATCHES) {
      if (planner.next(counts) == null) {
        return true;
      }
    }
    return false;
  }
}
