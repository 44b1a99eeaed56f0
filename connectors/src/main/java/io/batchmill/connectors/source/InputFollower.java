package io.batchmill.connectors.source;

import io.batchmill.ingest.ParsedRecords;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads some inputs of a feed without Flink, and goes on as their topics grow. It uses the readers
 * of the job's source, so it accepts the same rows. One thread calls it.
 */
public final class InputFollower implements Closeable {
  private static final long DISCOVERY_INTERVAL_SECONDS = 5;

  private final List<Followed> inputs = new ArrayList<>();
  private final ScheduledExecutorService discoverer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("partition-discovery"));

  private static final class Followed {
    final InputConnector input;
    final RecordEmitter emitter;
    final SplitReader reader;
    final Map<String, InputSplit> splits = new LinkedHashMap<>();

    /** Where each split ended at the start. */
    final Map<String, Long> firstEnds = new HashMap<>();

    final Queue<PartitionDiscovery.Result> discovered = new ConcurrentLinkedQueue<>();
    InputIdentity identity;
    @Nullable PartitionDiscovery discovery;

    Followed(InputConnector input, InputIdentity identity, Runnable onAvailable) {
      this.input = input;
      this.identity = identity;
      this.emitter = new RecordEmitter(input);
      this.reader = input.newSplitReader(emitter, onAvailable);
    }

    void add(InputSplit split) {
      if (splits.putIfAbsent(split.splitId(), split) == null && !split.finished) {
        reader.add(split);
      }
    }

    void addDiscovered(PartitionDiscovery.Result found) {
      identity = identity.withTopics(found.topicIds());
      if (!input.isBounded()) {
        found.splits().forEach(this::add);
      }
    }

    boolean isBehind(InputSplit split) {
      return !split.finished && split.nextOffset < firstEnds.getOrDefault(split.splitId(), 0L);
    }
  }

  /**
   * Starts to read.
   *
   * @param saved what {@link #state} returned last, or null to start as the job file says
   * @param onAvailable is run, from any thread, when there is something new to fetch
   */
  public InputFollower(
      List<InputConnector> chosen,
      byte @Nullable [] saved,
      Consumer<ParsedRecords> out,
      Runnable onAvailable)
      throws IOException {
    List<InputConnector> connectors = InputConnector.withBackfills(chosen);
    EnumeratorState present = EnumeratorState.initial(connectors);
    EnumeratorState state =
        saved == null ? present : EnumeratorState.read(EnumeratorState.FORMAT.open(saved));
    try {
      for (int i = 0; i < connectors.size(); i++) {
        Followed followed =
            new Followed(connectors.get(i), state.inputs().get(i).identity(), onAvailable);
        inputs.add(followed);
        followed.emitter.setOutput(out);
        start(followed, state, state.inputs().get(i), present.inputs().get(i));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void start(
      Followed followed,
      EnumeratorState state,
      EnumeratorState.OfInput before,
      EnumeratorState.OfInput present) {
    InputConnector input = followed.input;
    List<InputSplit> own =
        state.unassigned().stream().filter(split -> split.input == input.role.number()).toList();
    if (!input.role.isBackfill()
        || own.isEmpty()
        || own.stream().anyMatch(split -> !split.finished)) {
      input.requireSameFiles(before, present);
    }
    input
        .splitsToPresentEnd()
        .forEach(split -> followed.firstEnds.put(split.splitId(), split.stoppingOffset));
    own.forEach(followed::add);
    if (input instanceof TopicInput topics) {
      PartitionDiscovery discovery = topics.newDiscovery();
      followed.discovery = discovery;
      followed.addDiscovered(discovery.discover());
      var unused =
          discoverer.scheduleWithFixedDelay(
              () -> {
                try {
                  followed.discovered.add(discovery.discover());
                } catch (RuntimeException brokerIsAway) {
                  // The readers wait for the broker too, and report what cannot be mended.
                }
              },
              DISCOVERY_INTERVAL_SECONDS,
              DISCOVERY_INTERVAL_SECONDS,
              TimeUnit.SECONDS);
    }
  }

  /** Hands over some rows without waiting for new ones, and returns whether any split has moved. */
  public boolean fetch() throws IOException {
    boolean moved = false;
    for (Followed followed : inputs) {
      for (PartitionDiscovery.Result found = followed.discovered.poll();
          found != null;
          found = followed.discovered.poll()) {
        followed.addDiscovered(found);
      }
      moved |= followed.reader.fetch();
      followed.emitter.flush();
    }
    return moved;
  }

  /**
   * Returns the last tick that gets no more of the rows which were there at the start. It is {@code
   * Long.MAX_VALUE} once all those have been read.
   */
  public long closedTick() {
    long open = Long.MAX_VALUE;
    for (Followed followed : inputs) {
      for (InputSplit split : followed.splits.values()) {
        if (followed.isBehind(split)) {
          open = Math.min(open, followed.input.firstOpenTick(split));
        }
      }
    }
    return open == Long.MAX_VALUE || open == Long.MIN_VALUE ? open : open - 1;
  }

  /** Returns how far each split has been read. */
  public byte[] state() {
    return EnumeratorState.FORMAT.write(
        new EnumeratorState(
            inputs.stream()
                .map(
                    followed ->
                        new EnumeratorState.OfInput(
                            List.copyOf(followed.splits.keySet()), followed.identity))
                .toList(),
            inputs.stream().flatMap(followed -> followed.splits.values().stream()).toList(),
            false));
  }

  @Override
  public void close() throws IOException {
    discoverer.shutdownNow();
    for (Followed followed : inputs) {
      if (followed.discovery != null) {
        followed.discovery.close();
      }
    }
    IOUtils.close(inputs.stream().map(followed -> followed.reader).toArray(SplitReader[]::new));
  }
}
