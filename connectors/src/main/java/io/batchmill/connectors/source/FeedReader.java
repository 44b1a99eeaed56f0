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
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;

/** One subtask of a feed's source. Its watermark is what the coordinator says, never its own. */
final class FeedReader implements SourceReader<ParsedRecords, Partition> {
  private static final int LONGEST_REST_MILLIS = 20;

  private final InputConnector input;
  private final SourceReaderContext context;
  private final Admission admission;
  private final Fetcher fetcher;
  private final MetricGroup metrics;
  private final List<Partition> partitions = new ArrayList<>();
  private final Map<Partition, Report.Status> reported = new HashMap<>();
  private Directive directive = Directive.NONE;
  private long emittedFloor = Long.MIN_VALUE;
  private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);
  private int restMillis;

  FeedReader(InputConnector input, List<Fingerprint> files, SourceReaderContext context) {
    this.input = input;
    this.context = context;
    this.admission = new Admission(input, input instanceof FileInput);
    Fetcher ofInput = input.newFetcher(admission);
    this.fetcher = input instanceof FileInput ? new FileGuard(ofInput, files) : ofInput;
    this.metrics = FeedMetrics.group(context.metricGroup(), "feed", input.feed.settings().name());
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<Partition> added) {
    for (Partition partition : added) {
      partition.clock.raiseFloor(directive.floor());
      partitions.add(partition);
      if (input instanceof TopicInput) {
        TimeAhead.addGauges(metrics, partition, input.rules);
      }
      if (!partition.ended) {
        fetcher.add(partition);
      }
    }
    wake();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    Directive next = (Directive) event;
    if (next.wakings() != directive.wakings()) {
      fetcher.wakeAll();
    }
    directive = next;
    partitions.forEach(partition -> partition.clock.raiseFloor(directive.floor()));
    wake();
  }

  /** Nothing stays buffered between calls, so the partitions are all the state that there is. */
  @Override
  public InputStatus pollNext(ReaderOutput<ParsedRecords> output) throws IOException {
    if (directive.floor() > emittedFloor) {
      emittedFloor = directive.floor();
      output.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(emittedFloor - 1));
    }
    if (directive.finish()) {
      return InputStatus.END_OF_INPUT;
    }
    admission.sendTo(output::collect);
    boolean fetched = !directive.pause() && fetcher.fetch();
    admission.flush();
    report();
    if (fetched) {
      restMillis = 0;
      return InputStatus.MORE_AVAILABLE;
    }
    restMillis = Math.min(restMillis + 1, LONGEST_REST_MILLIS);
    available =
        new CompletableFuture<Void>().completeOnTimeout(null, restMillis, TimeUnit.MILLISECONDS);
    return InputStatus.NOTHING_AVAILABLE;
  }

  private void report() {
    Map<String, Report.Status> changed = new HashMap<>();
    for (Partition partition : partitions) {
      TickAssigner clock = partition.clock;
      Report.Activity activity =
          partition.ended
              ? Report.Activity.ENDED
              : fetcher.isIdle(partition) ? Report.Activity.IDLE : Report.Activity.ACTIVE;
      Report.Status status =
          new Report.Status(
              activity,
              directive.wakings(),
              clock.firstOpenTick(input.feed.settings().windows(), input.rules.outOfOrder()),
              clock.highestTick(),
              clock.floor(),
              partition.anyUsable,
              partition.firstRejection);
      if (!status.equals(reported.put(partition, status))) {
        changed.put(partition.splitId(), status);
      }
    }
    if (!changed.isEmpty()) {
      context.sendSourceEventToCoordinator(new Report(changed));
    }
  }

  private void wake() {
    available.complete(null);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<Partition> snapshotState(long checkpointId) {
    return partitions.stream().map(Partition::copy).toList();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() throws IOException {
    fetcher.close();
  }
}
