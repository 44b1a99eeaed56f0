package io.batchmill.connectors.source;

import io.batchmill.connectors.kafka.WrongPasswordException;
import io.batchmill.operators.feed.PlannerReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Assigns a feed's splits to the readers, and decides from their statuses which ticks are closed.
 * Flink's own watermarks cannot do that: they are not checkpointed, and they stand still when every
 * split is idle.
 */
final class FeedEnumerator implements SplitEnumerator<InputSplit, EnumeratorState> {
  private static final Logger log = LoggerFactory.getLogger(FeedEnumerator.class);
  private static final long DISCOVERY_INTERVAL_MILLIS = 5_000;

  /**
   * The last discovery of bounded topics, after all has been read and before the last ticks close.
   * It notices a topic that was replaced since the periodic discovery last ran.
   */
  private enum FinalDiscovery {
    DUE,
    RUNNING,
    DONE
  }

  private final InputConnector input;
  private final SplitEnumeratorContext<InputSplit> context;
  private final EnumeratorState atSubmission;
  private final Set<String> splitIds;
  private final List<InputSplit> unassigned;
  private final Set<String> deletedTopics = new HashSet<>();
  private final Map<String, SplitStatus> statuses = new HashMap<>();

  /**
   * What the latest discovery found. It is null until the first one, and no tick closes meanwhile,
   * because partitions may have been added or a topic replaced while the job was down.
   */
  private @Nullable List<InputSplit> discovered;

  private InputIdentity identity;
  private @Nullable PartitionDiscovery discovery;
  private FinalDiscovery finalDiscovery = FinalDiscovery.DUE;
  private ControlEvent control = ControlEvent.NONE;

  /** How often a split has become active after all were idle. */
  private int wakeUps;

  private boolean backlogged;

  /** Whether the planner has planned the last batch of a bounded input. */
  private boolean drained;

  private boolean drainedInCheckpoint;
  private long firstDrainedCheckpoint = Long.MAX_VALUE;
  private boolean discoveryFails;

  FeedEnumerator(
      InputConnector input,
      SplitEnumeratorContext<InputSplit> context,
      EnumeratorState state,
      EnumeratorState atSubmission) {
    this.input = input;
    this.context = context;
    this.splitIds = new HashSet<>(state.splitIds());
    this.unassigned = new ArrayList<>(state.unassigned());
    this.drained = state.drained();
    this.drainedInCheckpoint = state.drained();
    this.identity = state.identity();
    this.atSubmission = atSubmission;
  }

  @Override
  public void start() {
    if (input instanceof FileInput) {
      identity.requireSameFiles(splitIds, atSubmission);
      identity = atSubmission.identity();
      discovered = List.of();
    }
  }

  private void handleDiscovery(PartitionDiscovery.Result found, @Nullable Throwable failure) {
    if (control.minTick() == ControlEvent.ALL_CLOSED) {
      // All has been read, so what becomes of the topics no longer matters.
      return;
    } else if (failure == null) {
      warnOfDeletedTopics(found);
      identity = identity.withTopics(found.topicIds());
      discovered = input.isBounded() ? List.of() : found.splits();
      update();
    } else if (failure.getCause() instanceof WrongPasswordException wrong) {
      throw new UncheckedIOException(wrong.getMessage(), wrong);
    } else if (!discoveryFails && discovery != null) {
      log.warn("{}: {} Waiting for it.", input.feed.settings().name(), failure.getMessage());
    }
    discoveryFails = failure != null;
  }

  private void warnOfDeletedTopics(PartitionDiscovery.Result found) {
    for (String topic : identity.topicIds().keySet()) {
      if (!found.topicIds().containsKey(topic) && deletedTopics.add(topic)) {
        log.warn(
            "{}: the input topic {} is gone. The job waits, and fails if it is created again.",
            input.feed.settings().name(),
            topic);
      }
    }
  }

  @Override
  public void addReader(int subtask) {
    // Discovery starts with the first reader. A feed that is restored as finished gets no
    // readers, and must not depend on its topics any more.
    if (discovery == null && input instanceof TopicInput topics) {
      discovery = topics.newDiscovery();
      context.callAsync(discovery::discover, this::handleDiscovery, 0, DISCOVERY_INTERVAL_MILLIS);
    }
    assign();
    ControlEvent before = control;
    update();
    if (control.equals(before)) {
      context.sendEventToSourceReader(subtask, control);
    }
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof PlannerReport planner) {
      backlogged = planner.backlogged();
      drained |= planner.drained();
    } else {
      boolean wereAllIdle = !statuses.isEmpty() && TickProgress.allIdle(statuses.values());
      statuses.putAll(((StatusEvent) event).statuses());
      // A burst of records reaches the readers one by one. When one split stops being idle, all
      // count as active until they report again, so that the first reader does not close windows
      // before the others have read their records.
      if (wereAllIdle && !TickProgress.allIdle(statuses.values())) {
        wakeUps++;
      }
    }
    update();
  }

  /**
   * A failure restarts all of the feed's tasks from a checkpoint but keeps this enumerator, so it
   * drops what the failed readers and the planner had reported.
   */
  @Override
  public void addSplitsBack(List<InputSplit> splits, int subtask) {
    for (InputSplit split : splits) {
      if (split.ticks.minTick() == Long.MIN_VALUE) {
        unassigned.add(split);
      } else {
        // This split was discovered after the checkpoint and got a minimum tick that is too late
        // for the restored state. The next discovery adds it again.
        splitIds.remove(split.splitId());
        discovered = null;
      }
    }
    statuses.clear();
    control = ControlEvent.NONE;
    backlogged = false;
    finalDiscovery = FinalDiscovery.DUE;
    drained = drainedInCheckpoint;
    firstDrainedCheckpoint = Long.MAX_VALUE;
  }

  private void update() {
    long minTick = control.minTick();
    if (discovered != null && statuses.size() == splitIds.size() && !addNewSplits(discovered)) {
      minTick = Math.max(minTick, TickProgress.minTick(statuses.values(), wakeUps));
    }
    if (minTick == ControlEvent.ALL_CLOSED && input instanceof FileInput) {
      failIfNothingWasUsable();
    } else if (minTick == ControlEvent.ALL_CLOSED && finalDiscovery != FinalDiscovery.DONE) {
      startFinalDiscovery();
      minTick = control.minTick();
    }
    ControlEvent next =
        drained
            ? new ControlEvent(ControlEvent.ALL_CLOSED, wakeUps, false, true)
            : new ControlEvent(minTick, wakeUps, backlogged, false);
    if (!next.equals(control)) {
      control = next;
      context
          .registeredReaders()
          .keySet()
          .forEach(reader -> context.sendEventToSourceReader(reader, next));
    }
  }

  private void startFinalDiscovery() {
    if (finalDiscovery == FinalDiscovery.DUE && discovery != null) {
      finalDiscovery = FinalDiscovery.RUNNING;
      context.callAsync(
          discovery::discover,
          (found, failure) -> {
            finalDiscovery = failure == null ? FinalDiscovery.DONE : FinalDiscovery.DUE;
            handleDiscovery(found, failure);
          });
    }
  }

  private void failIfNothingWasUsable() {
    if (statuses.values().stream().noneMatch(SplitStatus::anyUsable)) {
      new TreeMap<>(statuses)
          .values().stream()
              .map(SplitStatus::firstRejection)
              .filter(first -> !first.isEmpty())
              .findFirst()
              .ifPresent(
                  first -> {
                    throw new SuppressRestartsException(
                        new IOException(
                            input.feed.settings().name()
                                + ": every record of the input was rejected. The first was "
                                + first));
                  });
    }
  }

  private boolean addNewSplits(List<InputSplit> splits) {
    int before = splitIds.size();
    for (InputSplit split : splits) {
      if (splitIds.add(split.splitId())) {
        split.ticks.raiseMinTick(
            Math.max(control.minTick(), TickProgress.givenMinTick(statuses.values())));
        unassigned.add(split);
      }
    }
    discovered = List.of();
    assign();
    return splitIds.size() > before;
  }

  private void assign() {
    Map<Integer, List<InputSplit>> byReader = new HashMap<>();
    unassigned.removeIf(
        split -> {
          // The splits of each topic are ranked from a multiple of MAX_PARTITIONS. Without the
          // second term, partition 0 of every topic would often go to the same reader.
          int reader =
              (split.rank + split.rank / TopicInput.MAX_PARTITIONS) % context.currentParallelism();
          return context.registeredReaders().containsKey(reader)
              && byReader.computeIfAbsent(reader, unused -> new ArrayList<>()).add(split);
        });
    if (!byReader.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(byReader));
    }
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    if (drained) {
      firstDrainedCheckpoint = Math.min(firstDrainedCheckpoint, checkpointId);
    }
    return new EnumeratorState(List.copyOf(splitIds), List.copyOf(unassigned), drained, identity);
  }

  /**
   * Once a checkpoint records the feed as drained, a failure must not undo that: readers that have
   * finished keep no splits in the checkpoint, so nobody would report on those splits again.
   */
  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    drainedInCheckpoint |= checkpointId >= firstDrainedCheckpoint;
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public void close() {
    if (discovery != null) {
      discovery.close();
      discovery = null;
    }
  }
}
