package io.batchmill.connectors.source;

import io.batchmill.connectors.kafka.WrongPasswordException;
import io.batchmill.operators.feed.PlannerReport;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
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
 * Hands out a feed's partitions and closes its windows. Flink's own watermarks cannot do that: they
 * are not checkpointed, and they stand still when every partition is idle.
 */
final class Coordinator implements SplitEnumerator<Partition, Coordinator.State> {
  private static final Logger log = LoggerFactory.getLogger(Coordinator.class);
  private static final long DISCOVERY_MILLIS = 5_000;

  /** What checkpoints keep. Progress is not in it, because the partitions carry that. */
  record State(
      List<String> known, List<Partition> unassigned, boolean drained, InputIdentity identity)
      implements WireWritable {
    /** It holds partitions, so its version must equal theirs. */
    static final StoredFormat FORMAT = new StoredFormat("input coordinator", 2);

    static State atStart(List<Partition> partitions, InputIdentity identity) {
      return new State(
          partitions.stream().map(Partition::splitId).toList(), partitions, false, identity);
    }

    @Override
    public void write(WireWriter out) {
      out.putAll(known, out::putText).putAll(unassigned).putFlag(drained).put(identity);
    }

    static State read(WireReader in) {
      return new State(
          in.getAll(WireReader::getText),
          in.getAll(Partition::read),
          in.getFlag(),
          in.version() >= 2 ? InputIdentity.read(in) : InputIdentity.UNKNOWN);
    }
  }

  /** Topics that end are looked at once more, as one may have been replaced since the last time. */
  private enum LastLook {
    DUE,
    ASKED,
    DONE
  }

  private final InputConnector input;
  private final SplitEnumeratorContext<Partition> context;
  private final State atSubmission;
  private final Set<String> known;
  private final List<Partition> unassigned;
  private final Set<String> deleted = new HashSet<>();
  private final Map<String, Report.Status> statuses = new HashMap<>();

  /**
   * Null until the first look, so that no window closes on partitions that were added, or on a
   * topic that was replaced, while the job was down.
   */
  private @Nullable List<Partition> discovered;

  private InputIdentity identity;
  private @Nullable Discovery discovery;
  private LastLook lastLook = LastLook.DUE;
  private Directive directive = Directive.NONE;
  private int wakings;
  private boolean backlogged;
  private boolean drained;
  private boolean drainedForGood;
  private long firstDrainedCheckpoint = Long.MAX_VALUE;
  private boolean discoveryFails;

  Coordinator(
      InputConnector input,
      SplitEnumeratorContext<Partition> context,
      State state,
      State atSubmission) {
    this.input = input;
    this.context = context;
    this.known = new HashSet<>(state.known());
    this.unassigned = new ArrayList<>(state.unassigned());
    this.drained = state.drained();
    this.drainedForGood = state.drained();
    this.identity = state.identity();
    this.atSubmission = atSubmission;
  }

  @Override
  public void start() {
    if (input instanceof FileInput) {
      identity.requireSameFiles(known, atSubmission);
      identity = atSubmission.identity();
      discovered = List.of();
    }
  }

  private void discovered(Discovery.Found found, @Nullable Throwable failure) {
    if (directive.floor() == Directive.ALL_CLOSED) {
      // All has been read, so what becomes of the topics no longer matters.
      return;
    } else if (failure == null) {
      warnOfDeletedTopics(found);
      identity = identity.withTopics(found.topicIds());
      discovered = input.isBounded() ? List.of() : found.partitions();
      update();
    } else if (failure.getCause() instanceof WrongPasswordException wrong) {
      throw new UncheckedIOException(wrong.getMessage(), wrong);
    } else if (!discoveryFails && discovery != null) {
      log.warn("{}: {} Waiting for it.", input.feed.settings().name(), failure.getMessage());
    }
    discoveryFails = failure != null;
  }

  private void warnOfDeletedTopics(Discovery.Found found) {
    for (String topic : identity.topicIds().keySet()) {
      if (!found.topicIds().containsKey(topic) && deleted.add(topic)) {
        log.warn(
            "{}: the input topic {} is gone. The job waits, and fails if it is created again.",
            input.feed.settings().name(),
            topic);
      }
    }
  }

  @Override
  public void addReader(int subtask) {
    // A feed that is restored as finished gets no readers, and has no business with its topics.
    if (discovery == null && input instanceof TopicInput topics) {
      discovery = topics.newDiscovery();
      context.callAsync(discovery::look, this::discovered, 0, DISCOVERY_MILLIS);
    }
    assign();
    Directive before = directive;
    update();
    if (directive.equals(before)) {
      context.sendEventToSourceReader(subtask, directive);
    }
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof PlannerReport planner) {
      backlogged = planner.backlogged();
      drained |= planner.drained();
    } else {
      boolean slept = !statuses.isEmpty() && Progress.allIdle(statuses.values());
      statuses.putAll(((Report) event).partitions());
      // A burst reaches the readers one by one, and the first must not close windows on the others.
      if (slept && !Progress.allIdle(statuses.values())) {
        wakings++;
      }
    }
    update();
  }

  /**
   * A failure restarts the whole feed while this object lives on, so it forgets what it was told.
   */
  @Override
  public void addSplitsBack(List<Partition> partitions, int subtask) {
    for (Partition partition : partitions) {
      if (partition.clock.floor() == Long.MIN_VALUE) {
        unassigned.add(partition);
      } else {
        // It was found after the checkpoint, so its floor is too high; it will be found again.
        known.remove(partition.splitId());
        discovered = null;
      }
    }
    statuses.clear();
    directive = Directive.NONE;
    backlogged = false;
    lastLook = LastLook.DUE;
    drained = drainedForGood;
    firstDrainedCheckpoint = Long.MAX_VALUE;
  }

  private void update() {
    long floor = directive.floor();
    if (discovered != null && statuses.size() == known.size() && !adoptNewPartitions(discovered)) {
      floor = Math.max(floor, Progress.floor(statuses.values(), wakings));
    }
    if (floor == Directive.ALL_CLOSED && input instanceof FileInput) {
      failIfNothingWasUsable();
    } else if (floor == Directive.ALL_CLOSED && lastLook != LastLook.DONE) {
      takeLastLook();
      floor = directive.floor();
    }
    Directive next =
        drained
            ? new Directive(Directive.ALL_CLOSED, wakings, false, true)
            : new Directive(floor, wakings, backlogged, false);
    if (!next.equals(directive)) {
      directive = next;
      context
          .registeredReaders()
          .keySet()
          .forEach(reader -> context.sendEventToSourceReader(reader, next));
    }
  }

  private void takeLastLook() {
    if (lastLook == LastLook.DUE && discovery != null) {
      lastLook = LastLook.ASKED;
      context.callAsync(
          discovery::look,
          (found, failure) -> {
            lastLook = failure == null ? LastLook.DONE : LastLook.DUE;
            discovered(found, failure);
          });
    }
  }

  private void failIfNothingWasUsable() {
    if (statuses.values().stream().noneMatch(Report.Status::anyUsable)) {
      new TreeMap<>(statuses)
          .values().stream()
              .map(Report.Status::firstRejection)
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

  private boolean adoptNewPartitions(List<Partition> partitions) {
    int before = known.size();
    for (Partition partition : partitions) {
      if (known.add(partition.splitId())) {
        partition.clock.raiseFloor(
            Math.max(directive.floor(), Progress.givenFloor(statuses.values())));
        unassigned.add(partition);
      }
    }
    discovered = List.of();
    assign();
    return known.size() > before;
  }

  private void assign() {
    Map<Integer, List<Partition>> byReader = new HashMap<>();
    unassigned.removeIf(
        partition -> {
          // Ranks of different topics are far apart; the second term keeps them from all starting
          // at 0.
          int reader =
              (partition.rank + partition.rank / TopicInput.MOST_PARTITIONS)
                  % context.currentParallelism();
          return context.registeredReaders().containsKey(reader)
              && byReader.computeIfAbsent(reader, unused -> new ArrayList<>()).add(partition);
        });
    if (!byReader.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(byReader));
    }
  }

  @Override
  public State snapshotState(long checkpointId) {
    if (drained) {
      firstDrainedCheckpoint = Math.min(firstDrainedCheckpoint, checkpointId);
    }
    return new State(List.copyOf(known), List.copyOf(unassigned), drained, identity);
  }

  /**
   * Readers that have finished take their partitions with them, so nobody would report on those
   * again.
   */
  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    drainedForGood |= checkpointId >= firstDrainedCheckpoint;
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
