package io.batchmill.connectors.source;

import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.feed.FeedMetrics;
import io.batchmill.window.TickAssigner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;

/**
 * Reads one subtask's splits, and reports their statuses to the {@link FeedEnumerator}. It has no
 * watermark of its own, and emits the one that the enumerator sends.
 */
final class FeedSourceReader implements SourceReader<ParsedRecords, InputSplit> {

  private final InputConnector input;
  private final SourceReaderContext context;
  private final RecordEmitter emitter;
  private final SplitReader splitReader;
  private final MetricGroup metrics;
  private final List<InputSplit> splits = new ArrayList<>();
  private final Map<InputSplit, SplitStatus> reported = new HashMap<>();
  private ControlEvent control = ControlEvent.NONE;
  private long emittedMinTick = Long.MIN_VALUE;

  /** Flink sleeps until this is completed, which the fetcher thread does too. */
  private volatile CompletableFuture<Void> available = CompletableFuture.completedFuture(null);

  FeedSourceReader(InputConnector input, List<FileFingerprint> files, SourceReaderContext context) {
    this.input = input;
    this.context = context;
    this.emitter = new RecordEmitter(input);
    SplitReader unverified = input.newSplitReader(emitter, this::wakeUp);
    this.splitReader =
        input instanceof FileInput ? new VerifyingSplitReader(unverified, files) : unverified;
    this.metrics = FeedMetrics.group(context.metricGroup(), "feed", input.feed.settings().name());
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<InputSplit> added) {
    for (InputSplit split : added) {
      split.ticks.raiseMinTick(control.minTick());
      splits.add(split);
      if (input instanceof TopicInput) {
        FutureTimeCheck.addGauges(metrics, split, input.timeOptions);
      }
      if (!split.finished) {
        splitReader.add(split);
      }
    }
    wakeUp();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    ControlEvent next = (ControlEvent) event;
    if (next.wakeUps() != control.wakeUps()) {
      splitReader.markAllActive();
    }
    control = next;
    splits.forEach(split -> split.ticks.raiseMinTick(control.minTick()));
    wakeUp();
  }

  /**
   * Emits every row that it has read before it returns, so the splits are all the state that a
   * checkpoint needs.
   */
  @Override
  public InputStatus pollNext(ReaderOutput<ParsedRecords> output) throws IOException {
    if (control.minTick() > emittedMinTick) {
      emittedMinTick = control.minTick();
      output.emitWatermark(new Watermark(emittedMinTick - 1));
    }
    if (control.finish()) {
      return InputStatus.END_OF_INPUT;
    }
    // A completed future is replaced before the fetch, so that no wake-up is lost. A pending one
    // is kept, because Flink is waiting on it.
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    emitter.setOutput(output::collect);
    boolean fetched = !control.pause() && splitReader.fetch();
    emitter.flush();
    sendStatuses();
    if (fetched) {
      return InputStatus.MORE_AVAILABLE;
    }
    if (!control.pause()) {
      available =
          available.completeOnTimeout(
              null, splitReader.millisUntilIdleCheck(), TimeUnit.MILLISECONDS);
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  private void sendStatuses() {
    Map<String, SplitStatus> changed = new HashMap<>();
    for (InputSplit split : splits) {
      TickAssigner ticks = split.ticks;
      SplitStatus.Activity activity =
          split.finished
              ? SplitStatus.Activity.FINISHED
              : splitReader.isIdle(split) ? SplitStatus.Activity.IDLE : SplitStatus.Activity.ACTIVE;
      SplitStatus status =
          new SplitStatus(
              activity,
              control.wakeUps(),
              ticks.firstOpenTick(input.feed.settings().windows(), input.timeOptions.outOfOrder()),
              ticks.highestTick(),
              ticks.minTick(),
              split.anyUsable,
              split.firstRejection);
      if (!status.equals(reported.put(split, status))) {
        changed.put(split.splitId(), status);
      }
    }
    if (!changed.isEmpty()) {
      context.sendSourceEventToCoordinator(new StatusEvent(changed));
    }
  }

  private void wakeUp() {
    available.complete(null);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<InputSplit> snapshotState(long checkpointId) {
    return splits.stream().map(InputSplit::copy).toList();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() throws IOException {
    // Completing the future cancels its timer.
    wakeUp();
    splitReader.close();
  }
}
