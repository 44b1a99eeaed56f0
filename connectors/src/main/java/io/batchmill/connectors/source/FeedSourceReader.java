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
import org.apache.commons.io.IOUtils;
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

  private final List<InputConnector> inputs;
  private final SourceReaderContext context;

  /** One for each input, as are the readers. */
  private final List<RecordEmitter> emitters = new ArrayList<>();

  private final List<SplitReader> splitReaders = new ArrayList<>();
  private final MetricGroup metrics;
  private final List<InputSplit> splits = new ArrayList<>();
  private final Map<InputSplit, SplitStatus> reported = new HashMap<>();
  private ControlEvent control = ControlEvent.NONE;
  private long emittedMinTick = Long.MIN_VALUE;

  /** Flink sleeps until this is completed, which the fetcher thread does too. */
  private volatile CompletableFuture<Void> available = CompletableFuture.completedFuture(null);

  FeedSourceReader(
      List<InputConnector> inputs,
      List<List<FileFingerprint>> filesOfInputs,
      SourceReaderContext context) {
    this.inputs = inputs;
    this.context = context;
    for (InputConnector input : inputs) {
      RecordEmitter emitter = new RecordEmitter(input);
      SplitReader unverified = input.newSplitReader(emitter, this::wakeUp);
      splitReaders.add(
          input instanceof FileInput
              ? new VerifyingSplitReader(unverified, filesOfInputs.get(input.role.number()))
              : unverified);
      emitters.add(emitter);
    }
    this.metrics =
        FeedMetrics.group(context.metricGroup(), "feed", inputs.get(0).feed.settings().name());
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<InputSplit> added) {
    for (InputSplit split : added) {
      split.ticks.raiseMinTick(control.minTick());
      splits.add(split);
      InputConnector input = inputs.get(split.input);
      if (input instanceof TopicInput) {
        FutureTimeCheck.addGauges(
            split.input == 0
                ? metrics
                : FeedMetrics.group(metrics, "input", input.definition.key()),
            split,
            input.timeOptions);
      }
      if (!split.finished) {
        splitReaders.get(split.input).add(split);
      }
    }
    wakeUp();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    ControlEvent next = (ControlEvent) event;
    if (next.wakeUps() != control.wakeUps()) {
      splitReaders.forEach(SplitReader::markAllActive);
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
    boolean fetched = false;
    for (int input = 0; input < inputs.size() && !control.pause(); input++) {
      emitters.get(input).setOutput(output::collect);
      fetched |= splitReaders.get(input).fetch();
      emitters.get(input).flush();
    }
    sendStatuses();
    if (fetched) {
      return InputStatus.MORE_AVAILABLE;
    }
    if (!control.pause()) {
      available =
          available.completeOnTimeout(
              null,
              splitReaders.stream()
                  .mapToLong(SplitReader::millisUntilIdleCheck)
                  .min()
                  .orElseThrow(),
              TimeUnit.MILLISECONDS);
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  private void sendStatuses() {
    Map<String, SplitStatus> changed = new HashMap<>();
    for (InputSplit split : splits) {
      InputConnector input = inputs.get(split.input);
      TickAssigner ticks = split.ticks;
      SplitStatus.Activity activity =
          split.finished
              ? SplitStatus.Activity.FINISHED
              : splitReaders.get(split.input).isIdle(split)
                  ? SplitStatus.Activity.IDLE
                  : SplitStatus.Activity.ACTIVE;
      SplitStatus status =
          new SplitStatus(
              activity,
              control.wakeUps(),
              input.firstOpenTick(split),
              input.definition.makesBatches() ? ticks.highestTick() : Long.MIN_VALUE,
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
    IOUtils.close(splitReaders.toArray(SplitReader[]::new));
  }
}
