package io.batchmill.diagnosis;

import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.Dictionary;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.WindowBuffer;
import io.batchmill.input.Warning;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.planner.BatchPlanner;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.window.Windows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Plans the batches of each input's first records in memory, to find the warnings of their job. */
public final class DryRun {
  private static final int MAX_RECORDS = 100_000;
  private static final int MAX_SIZE = 1 << 18;
  private static final int MAX_BATCHES = 10_000;

  private final Feed feed;
  private final Dictionary dictionary;
  private final WindowBuffer windowBuffer;
  private final Counts counts = new Counts();

  // Each input has a budget of its own, so that many edges leave room for the targets.
  private InputDefinition input;
  private long records;
  private long size;

  private boolean sawAllBatchedRows = true;
  private boolean sawAllRows = true;

  public DryRun(Feed feed) {
    this.feed = feed;
    this.input = feed.inputs().get(0);
    this.dictionary = new Dictionary(feed.idSpaces(), newStore());
    Map<Integer, StateStore> keyGroups = new HashMap<>();
    for (int keyGroup = 0; keyGroup < WindowBuffer.KEY_GROUPS; keyGroup++) {
      keyGroups.put(keyGroup, newStore());
    }
    this.windowBuffer = new WindowBuffer(feed, keyGroups);
  }

  private static StateStore newStore() {
    return new StateStore(new HeapKeyValueState());
  }

  /** Makes this the input that the following records are from. At first that is {@code input}. */
  public void startInput(InputDefinition next) {
    input = next;
    records = 0;
    size = 0;
  }

  public void add(ParsedRecords parsed) {
    parsed.blocks().forEach(windowBuffer::add);
    parsed.keys().forEach(dictionary::add);
    parsed.counts().byName().forEach(counts::add);
    parsed.counts().warnings().forEach(counts::warn);
    size += parsed.blocks().stream().mapToLong(RowBlock::estimatedSize).sum();
    records += parsed.counts().get(Counts.READ);
    sawAllRows &= !isFull();
    sawAllBatchedRows &= !(isFull() && input.makesBatches());
  }

  /** Whether it has enough records of the present input. */
  public boolean isFull() {
    return records >= MAX_RECORDS || size >= MAX_SIZE;
  }

  /**
   * The warnings of what has been added.
   *
   * @param bounded whether the input that makes the batches was read, and ends where it ends now
   */
  public List<Warning> warnings(boolean bounded) {
    boolean sawAllInput = plan() && sawAllBatchedRows;
    FeedDiagnosis.of(feed, counts::get, sawAllInput && bounded).stream()
        .filter(warning -> sawAllInput || !moreInputMayResolve(warning.cause()))
        .filter(warning -> sawAllRows || !warning.cause().equals(GraphDiagnosis.TARGET_RELATION))
        .forEach(counts::warn);
    return List.copyOf(counts.warnings());
  }

  /** The rows that were rejected only when their window closed. Call {@link #warnings} first. */
  public List<Note> rejectedAtClose() {
    return List.copyOf(counts.rejections());
  }

  /** The rest of the input may fill the same windows, or bring groups for an empty split. */
  private boolean moreInputMayResolve(String cause) {
    return cause.equals(FeedDiagnosis.THIN_BATCHES)
        || (cause.equals(FeedDiagnosis.EMPTY_SPLIT) && feed instanceof LabelledFeed);
  }

  /** Returns whether it got to the last batch. */
  private boolean plan() {
    BatchPlanner planner = new BatchPlanner(feed, new CpuKernels(), newStore());
    dictionary.assignIds(Windows.END, entry -> {}, windowBuffer::add);
    windowBuffer.release(
        Windows.END,
        counts,
        rows -> {
          RowBlock batched =
              feed instanceof GraphFeed graph ? rows.with(graph.targets(rows.table())) : rows;
          if (batched.table().size() > 0) {
            planner.add(batched);
          }
        });
    planner.advanceWatermark(Windows.END);
    while (counts.get(Counts.BATCHES) < MAX_BATCHES) {
      if (planner.next(counts) == null) {
        return true;
      }
    }
    return false;
  }
}
