package io.batchmill.connectors.source;

import static java.util.Objects.requireNonNull;

import io.batchmill.formats.parser.NotReadyException;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Emits the records that a {@link TopicFetcher} hands over, and finds out which partitions are
 * idle. It makes no call to Kafka itself.
 */
final class TopicSplitReader implements SplitReader {
  private static final Logger log = LoggerFactory.getLogger(TopicSplitReader.class);
  private static final long IDLE_CHECK_INTERVAL_MILLIS = 1_000;
  private static final long OUTAGE_WARNING_INTERVAL_MILLIS = 60_000;

  private final String feed;
  private final RecordFormat format;
  private final TimeOptions timeOptions;
  private final RecordEmitter emitter;
  private final TopicFetcher fetcher;

  /** The splits that are not finished. */
  private final Map<TopicPartition, SplitState> states = new HashMap<>();

  private long nextIdleCheck = now();
  private boolean idleCheckRunning;

  /** A poll with a record that cannot be parsed yet. No offset moves until it can. */
  private TopicFetcher.@Nullable Fetch held;

  private @Nullable String outage;
  private long nextOutageWarning;

  private static final class SplitState {
    final InputSplit split;
    final RecordParser parser;
    long silentSince = now();
    boolean idle;

    /** Whether the running idle check asks about this split, and it has been silent ever since. */
    boolean inIdleCheck;

    SplitState(InputSplit split, RecordParser parser) {
      this.split = split;
      this.parser = parser;
    }

    void markActive() {
      silentSince = now();
      idle = false;
      inIdleCheck = false;
    }
  }

  private record KafkaRecord(ConsumerRecord<byte[], byte[]> record, RecordParser parser)
      implements RecordEmitter.RawRecord {
    @Override
    public @Nullable Fields fields() throws Rejection {
      return record.value() == null ? null : parser.parse(record.value());
    }

    @Override
    public long offset() {
      return record.offset();
    }

    @Override
    public long timestamp() {
      return record.timestamp();
    }

    @Override
    public String place() {
      return record.topic() + "/" + record.partition() + "@" + record.offset();
    }

    @Override
    public String raw() {
      return parser.raw(record.value());
    }
  }

  TopicSplitReader(
      String feed,
      TopicFetcher fetcher,
      RecordFormat format,
      TimeOptions timeOptions,
      RecordEmitter emitter) {
    this.feed = feed;
    this.fetcher = fetcher;
    this.format = format;
    this.timeOptions = timeOptions;
    this.emitter = emitter;
  }

  @Override
  public void add(InputSplit split) {
    TopicPartition partition = partitionOf(split);
    states.put(partition, new SplitState(split, format.newParser(split.parserState)));
    fetcher.assign(
        partition,
        new TopicFetcher.Position(split.nextOffset, split.leaderEpoch),
        split.stoppingOffset);
  }

  @Override
  public boolean fetch() {
    TopicFetcher.Fetch fetch = held == null ? fetcher.poll() : held;
    held = fetch == null || prepare(fetch) ? null : fetch;
    if (held != null) {
      return false;
    }
    if (fetch != null) {
      fetch
          .positions()
          .forEach(
              (partition, position) ->
                  emit(
                      requireNonNull(states.get(partition)),
                      fetch.records().records(partition),
                      position));
      if (fetch.endOffsets() != null) {
        finishIdleCheck(fetch.endOffsets());
      }
    }
    for (SplitState state : states.values()) {
      state.split.finished = state.split.nextOffset >= state.split.stoppingOffset;
    }
    states.values().removeIf(state -> state.split.finished);
    startIdleCheck();
    return fetch != null && !fetch.positions().isEmpty();
  }

  /** Returns whether all records of a poll can be parsed now. */
  private boolean prepare(TopicFetcher.Fetch fetch) {
    try {
      for (TopicPartition partition : fetch.positions().keySet()) {
        RecordParser parser = requireNonNull(states.get(partition)).parser;
        for (ConsumerRecord<byte[], byte[]> record : fetch.records().records(partition)) {
          if (record.value() != null) {
            parser.prepare(record.value());
          }
        }
      }
    } catch (NotReadyException e) {
      // Any partition may have records behind this poll, and they must not become late.
      markAllActive();
      if (e.isOutage() && (outage == null || now() >= nextOutageWarning)) {
        outage = e.getMessage();
        nextOutageWarning = now() + OUTAGE_WARNING_INTERVAL_MILLIS;
        log.warn("{}: waiting for {}", feed, outage);
      }
      return false;
    }
    if (outage != null) {
      outage = null;
      log.info("{}: the schema registry answers again", feed);
    }
    return true;
  }

  @Override
  public Optional<String> outage() {
    return Optional.ofNullable(outage);
  }

  private void emit(
      SplitState state, List<ConsumerRecord<byte[], byte[]>> records, TopicFetcher.Position after) {
    InputSplit split = state.split;
    if (!records.isEmpty()) {
      boolean anyAccepted = false;
      for (ConsumerRecord<byte[], byte[]> record : records) {
        if (record.offset() < split.stoppingOffset) {
          anyAccepted |= emitter.emit(split, new KafkaRecord(record, state.parser));
        }
      }
      split.parserState = state.parser.state();
      state.parser.takeWarnings().forEach(emitter::warn);
      FutureTimeCheck.warning(split, timeOptions).ifPresent(emitter::warn);
      // Skipped and rejected records do not advance the split's time, so they must not keep it
      // active, which would hold windows open.
      if (anyAccepted) {
        state.markActive();
      }
    }
    split.nextOffset = after.offset();
    split.leaderEpoch = after.leaderEpoch();
  }

  /**
   * Asks for the end offsets of the splits that have been silent for the idle time. Silence alone
   * does not make a split idle, because back pressure and outages are silent too.
   */
  private void startIdleCheck() {
    long now = now();
    if (idleCheckRunning || now < nextIdleCheck) {
      return;
    }
    List<TopicPartition> silent = new ArrayList<>();
    states.forEach(
        (partition, state) -> {
          if (!state.idle && now - state.silentSince >= timeOptions.idle()) {
            state.inIdleCheck = true;
            silent.add(partition);
          }
        });
    if (!silent.isEmpty()) {
      idleCheckRunning = true;
      fetcher.requestEndOffsets(silent);
    }
  }

  private void finishIdleCheck(Map<TopicPartition, Long> endOffsets) {
    long now = now();
    states.forEach(
        (partition, state) -> {
          if (state.inIdleCheck) {
            state.inIdleCheck = false;
            Long end = endOffsets.get(partition);
            if (end == null) {
              // The broker did not answer, and an outage does not count as silence.
              state.silentSince = now;
            } else {
              state.idle = state.split.nextOffset >= end;
            }
          }
        });
    idleCheckRunning = false;
    nextIdleCheck = now + Math.min(timeOptions.idle(), IDLE_CHECK_INTERVAL_MILLIS);
  }

  @Override
  public long millisUntilIdleCheck() {
    if (held != null) {
      return 1;
    } else if (idleCheckRunning) {
      return Long.MAX_VALUE;
    }
    long now = now();
    long untilSilentEnough = Long.MAX_VALUE;
    for (SplitState state : states.values()) {
      if (!state.idle) {
        untilSilentEnough =
            Math.min(untilSilentEnough, timeOptions.idle() - (now - state.silentSince));
      }
    }
    return Math.max(untilSilentEnough, nextIdleCheck - now);
  }

  @Override
  public boolean isIdle(InputSplit split) {
    SplitState state = states.get(partitionOf(split));
    return state != null && state.idle;
  }

  @Override
  public void markAllActive() {
    states.values().forEach(SplitState::markActive);
  }

  private static TopicPartition partitionOf(InputSplit split) {
    return new TopicPartition(split.name, split.partition);
  }

  private static long now() {
    return System.nanoTime() / 1_000_000;
  }

  @Override
  public void close() {
    fetcher.close();
  }
}
