package io.batchmill.connectors.source;

import io.batchmill.connectors.kafka.WrongPasswordException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps track of the splits of one input for the {@link FeedEnumerator}, and finds new ones. */
final class InputTracker implements AutoCloseable {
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

  /** Is told of each discovery. */
  interface Listener {
    /** Whether all has been read, so that what becomes of the topics no longer matters. */
    boolean hasEnded();

    void onDiscovery();
  }

  final InputConnector input;
  private final SplitEnumeratorContext<InputSplit> context;
  private final Listener listener;
  private final Set<String> splitIds;
  private final Set<String> deletedTopics = new HashSet<>();

  /**
   * What the latest discovery found. It is null until the first one, and no tick closes meanwhile,
   * because partitions may have been added or a topic replaced while the job was down.
   */
  private @Nullable List<InputSplit> discovered;

  private InputIdentity identity;
  private @Nullable PartitionDiscovery discovery;
  private FinalDiscovery finalDiscovery = FinalDiscovery.DUE;
  private boolean discoveryFails;
  private boolean isKnownUsable;

  InputTracker(
      InputConnector input,
      EnumeratorState.OfInput state,
      SplitEnumeratorContext<InputSplit> context,
      Listener listener) {
    this.input = input;
    this.context = context;
    this.listener = listener;
    this.splitIds = new HashSet<>(state.splitIds());
    this.identity = state.identity();
  }

  void start(EnumeratorState.OfInput atSubmission) {
    if (input instanceof TopicInput) {
      return;
    }
    boolean isReadBackfill =
        input.role.isBackfill() && !splitIds.isEmpty() && identity.files().isEmpty();
    if (!isReadBackfill) {
      input.requireSameFiles(
          new EnumeratorState.OfInput(List.copyOf(splitIds), identity), atSubmission);
      identity = atSubmission.identity();
    }
    discovered = List.of();
  }

  void startDiscovery() {
    if (discovery == null && input instanceof TopicInput topics) {
      discovery = topics.newDiscovery();
      context.callAsync(discovery::discover, this::handleDiscovery, 0, DISCOVERY_INTERVAL_MILLIS);
    }
  }

  private void handleDiscovery(PartitionDiscovery.Result found, @Nullable Throwable failure) {
    if (listener.hasEnded()) {
      return;
    } else if (failure == null) {
      warnOfDeletedTopics(found);
      identity = identity.withTopics(found.topicIds());
      discovered = input.isBounded() ? List.of() : found.splits();
      listener.onDiscovery();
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

  int splitCount() {
    return splitIds.size();
  }

  boolean hasDiscovered() {
    return discovered != null;
  }

  /** Returns the splits that the latest discovery added. */
  List<InputSplit> takeNewSplits() {
    List<InputSplit> added = new ArrayList<>();
    for (InputSplit split : Objects.requireNonNull(discovered)) {
      if (splitIds.add(split.splitId())) {
        added.add(split);
      }
    }
    discovered = List.of();
    return added;
  }

  /** Drops a split, which the next discovery adds again. */
  void forget(InputSplit split) {
    splitIds.remove(split.splitId());
    discovered = null;
  }

  /** Starts the last discovery if it is due, and returns whether the input may end. */
  boolean finishDiscovery() {
    if (finalDiscovery == FinalDiscovery.DUE && discovery != null) {
      finalDiscovery = FinalDiscovery.RUNNING;
      context.callAsync(
          discovery::discover,
          (found, failure) -> {
            finalDiscovery = failure == null ? FinalDiscovery.DONE : FinalDiscovery.DUE;
            handleDiscovery(found, failure);
          });
    }
    return !(input instanceof TopicInput) || finalDiscovery == FinalDiscovery.DONE;
  }

  void onRestart() {
    finalDiscovery = FinalDiscovery.DUE;
  }

  /** Fails the job once all files have been read, if every record of them was rejected. */
  void failIfNothingWasUsable(Map<String, SplitStatus> statuses) {
    if (isKnownUsable || !(input instanceof FileInput)) {
      return;
    }
    List<SplitStatus> own =
        splitIds.stream().sorted().map(id -> Objects.requireNonNull(statuses.get(id))).toList();
    isKnownUsable = own.stream().anyMatch(SplitStatus::anyUsable);
    if (!isKnownUsable
        && own.stream().allMatch(status -> status.activity() == SplitStatus.Activity.FINISHED)) {
      own.stream()
          .map(SplitStatus::firstRejection)
          .filter(first -> !first.isEmpty())
          .findFirst()
          .ifPresent(
              first -> {
                throw new SuppressRestartsException(
                    new IOException(
                        input.feed.settings().name()
                            + ": every record of the "
                            + (input.role.isBackfill() ? "backfill" : "input")
                            + " was rejected. The first was "
                            + first));
              });
    }
  }

  /**
   * A backfill that has been read keeps no fingerprints, so its files may go. The readers take
   * their part of a checkpoint after the enumerator, so they agree that it is read.
   */
  EnumeratorState.OfInput state(Map<String, SplitStatus> statuses) {
    boolean isReadBackfill =
        input.role.isBackfill()
            && splitIds.stream()
                .map(statuses::get)
                .allMatch(
                    status -> status != null && status.activity() == SplitStatus.Activity.FINISHED);
    return new EnumeratorState.OfInput(
        List.copyOf(splitIds), isReadBackfill ? InputIdentity.UNKNOWN : identity);
  }

  @Override
  public void close() {
    if (discovery != null) {
      discovery.close();
      discovery = null;
    }
  }
}
