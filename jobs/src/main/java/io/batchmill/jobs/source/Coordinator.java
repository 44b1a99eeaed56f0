package io.batchmill.jobs.source;

import io.batchmill.jobs.kafka.WrongPasswordException;
import io.batchmill.operators.feed.PlannerReport;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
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
  record State(List<String> known, List<Partition> unassigned, boolean drained) implements Wire {
    /** It holds partitions, so its version must equal theirs. */
    static final StoredFormat FORMAT = new StoredFormat("input coordinator", 1);

    static State atStart(List<Partition> partitions) {
      return new State(partitions.stream().map(Partition::splitId).toList(), partitions, false);
    }

    @Override
    public void write(WireWriter out) {
      out.putAll(known, out::putText).putAll(unassigned).putFlag(drained);
    }

    static State read(WireReader in) {
      return new State(in.getAll(WireReader::getText), in.getAll(Partition::read), in.getFlag());
    }
  }

  private final Input input;
  private final SplitEnumeratorContext<Partition> context;
  private final Set<String> known;
  private final List<Partition> unassigned;
  private final Map<String, Report.Status> statuses = new HashMap<>();

  /**
   * Null until the first look, so that no window closes on partitions added while the job was down.
   */
  private @Nullable List<Partition> discovered;

  private @Nullable Discovery discovery;
  private Directive directive = Directive.NONE;
  private int wakings;
  private boolean backlogged;
  private boolean drained;
  private boolean drainedForGood;
  private long firstDrainedCheckpoint = Long.MAX_VALUE;
  private boolean discoveryFails;

  Coordinator(Input input, SplitEnumeratorContext<Partition> context, State state) {
    this.input = input;
    this.context = context;
    this.known = new HashSet<>(state.known());
    this.unassigned = new ArrayList<>(state.unassigned());
    this.drained = state.drained();
    this.drainedForGood = state.drained();
    this.discovered = input.isBounded() ? List.of() : null;
  }

  @Override
  public void start() {
    if (input instanceof TopicInput topics && !input.isBounded()) {
      discovery = topics.newDiscovery();
      context.callAsync(discovery::partitions, this::discovered, 0, DISCOVERY_MILLIS);
    }
  }

  private void discovered(List<Partition> partitions, @Nullable Throwable failure) {
    if (failure == null) {
      discovered = partitions;
      update();
    } else if (failure.getCause() instanceof WrongPasswordException wrong) {
      throw new UncheckedIOException(wrong.getMessage(), wrong);
    } else if (!discoveryFails && discovery != null) {
      log.warn("{}: {} Waiting for it.", input.feed.settings().name(), failure.getMessage());
    }
    discoveryFails = failure != null;
  }

  @Override
  public void addReader(int subtask) {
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
    return new State(List.copyOf(known), List.copyOf(unassigned), drained);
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
