package io.batchmill.connectors.source;

import io.batchmill.operators.feed.PlannerReport;
import io.batchmill.operators.settings.SettingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Assigns a feed's splits to the readers, and decides from their statuses which ticks are closed.
 * Flink's own watermarks cannot do that: they are not checkpointed, and they stand still when every
 * split is idle.
 */
final class FeedEnumerator
    implements SplitEnumerator<InputSplit, EnumeratorState>, InputTracker.Listener {
  private final List<InputTracker> inputs = new ArrayList<>();
  private final SplitEnumeratorContext<InputSplit> context;
  private final EnumeratorState atSubmission;
  private final List<InputSplit> unassigned;
  private final Map<String, SplitStatus> statuses = new HashMap<>();
  private ControlEvent control = ControlEvent.NONE;

  /** How often a split has become active after all were idle. */
  private int wakeUps;

  private boolean backlogged;

  /** Whether the planner has planned the last batch of a bounded input. */
  private boolean drained;

  private boolean drainedInCheckpoint;
  private long firstDrainedCheckpoint = Long.MAX_VALUE;

  FeedEnumerator(
      List<InputConnector> connectors,
      SplitEnumeratorContext<InputSplit> context,
      EnumeratorState state,
      EnumeratorState atSubmission) {
    if (state.inputs().size() != connectors.size()) {
      throw new SuppressRestartsException(
          new SettingException(
              "feeds."
                  + connectors.get(0).feed.settings().name()
                  + ": targets, node-features or a backfill differ from the state that the job resumes from; set them back, or start anew with another state and output"));
    }
    for (InputConnector input : connectors) {
      inputs.add(new InputTracker(input, state.inputs().get(input.role.number()), context, this));
    }
    this.context = context;
    this.unassigned = new ArrayList<>(state.unassigned());
    this.drained = state.drained();
    this.drainedInCheckpoint = state.drained();
    this.atSubmission = atSubmission;
  }

  @Override
  public void start() {
    for (int input = 0; input < inputs.size(); input++) {
      inputs.get(input).start(atSubmission.inputs().get(input));
    }
  }

  @Override
  public boolean hasEnded() {
    return control.minTick() == ControlEvent.ALL_CLOSED;
  }

  @Override
  public void onDiscovery() {
    update();
  }

  @Override
  public void addReader(int subtask) {
    // Discovery starts with the first reader. A feed that is restored as finished gets no
    // readers, and must not depend on its topics any more.
    inputs.forEach(InputTracker::startDiscovery);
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
        inputs.get(split.input).forget(split);
      }
    }
    statuses.clear();
    control = ControlEvent.NONE;
    backlogged = false;
    inputs.forEach(InputTracker::onRestart);
    drained = drainedInCheckpoint;
    firstDrainedCheckpoint = Long.MAX_VALUE;
  }

  private void update() {
    long minTick = control.minTick();
    if (inputs.stream().allMatch(InputTracker::hasDiscovered)
        && statuses.size() == inputs.stream().mapToInt(InputTracker::splitCount).sum()
        && !addNewSplits()
        // Without this, the targets of a file would not wait for a topic of edges to be created.
        && inputs.get(0).splitCount() > 0) {
      inputs.forEach(input -> input.failIfNothingWasUsable(statuses));
      boolean bounded = inputs.stream().allMatch(each -> each.input.isBounded());
      minTick = Math.max(minTick, TickProgress.minTick(statuses.values(), wakeUps, bounded));
    }
    if (minTick == ControlEvent.ALL_CLOSED
        && !inputs.stream().allMatch(InputTracker::finishDiscovery)) {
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

  private boolean addNewSplits() {
    List<InputSplit> added = new ArrayList<>();
    inputs.forEach(input -> added.addAll(input.takeNewSplits()));
    for (InputSplit split : added) {
      split.ticks.raiseMinTick(
          Math.max(control.minTick(), TickProgress.givenMinTick(statuses.values())));
      unassigned.add(split);
    }
    assign();
    return !added.isEmpty();
  }

  private void assign() {
    Map<Integer, List<InputSplit>> byReader = new HashMap<>();
    unassigned.removeIf(
        split -> {
          int part = inputs.get(split.input).input instanceof FileInput ? split.partition : 0;
          // The splits of each topic are ranked from a multiple of MAX_PARTITIONS. Without the
          // second term, partition 0 of every topic would often go to the same reader.
          int reader =
              (split.rank + split.rank / TopicInput.MAX_PARTITIONS + split.input + part)
                  % context.currentParallelism();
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
    return new EnumeratorState(
        inputs.stream().map(input -> input.state(statuses)).toList(),
        List.copyOf(unassigned),
        drained);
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
    inputs.forEach(InputTracker::close);
  }
}
