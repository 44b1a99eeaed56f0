package io.batchmill.connectors.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.kafka.WrongPasswordException;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Reads a subtask's Kafka partitions, and finds out which of them are idle. */
final class TopicSplitReader implements SplitReader {
  private static final long IDLE_CHECK_MILLIS = 1_000;

  private final Map<String, Object> settings;
  private final RecordFormat format;
  private final TimeOptions timeOptions;
  private final RecordEmitter emitter;
  private final Duration idleCheckPatience;
  private final Map<TopicPartition, Reading> readings = new HashMap<>();
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private long nextIdleCheck;

  private static final class Reading {
    final InputSplit partition;
    final RecordParser parser;
    long lastHeard = now();
    boolean idle;

    Reading(InputSplit partition, RecordParser parser) {
      this.partition = partition;
      this.parser = parser;
    }

    void wake() {
      lastHeard = now();
      idle = false;
    }
  }

  private record Entry(ConsumerRecord<byte[], byte[]> record, RecordParser parser)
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
      return new String(record.value(), UTF_8);
    }
  }

  TopicSplitReader(
      Map<String, String> kafka,
      RecordFormat format,
      TimeOptions timeOptions,
      RecordEmitter emitter) {
    this.settings = new HashMap<>(kafka);
    this.format = format;
    this.timeOptions = timeOptions;
    this.emitter = emitter;
    this.nextIdleCheck = now();
    settings.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1 << 14);
    // A check for idleness queues behind the fetch that is waiting on its connection.
    settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
    String fetchWait = ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG;
    idleCheckPatience =
        Duration.ofMillis(
            IDLE_CHECK_MILLIS
                + (Integer)
                    ConfigDef.parseType(fetchWait, settings.get(fetchWait), ConfigDef.Type.INT));
    settings.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
  }

  @Override
  public void add(InputSplit partition) {
    if (consumer == null) {
      consumer = KafkaCluster.consumer(settings, "none");
    }
    TopicPartition key = key(partition);
    readings.put(key, new Reading(partition, format.newParser(partition.parserState)));
    consumer.assign(readings.keySet());
    Optional<Integer> epoch = Optional.of(partition.leaderEpoch).filter(known -> known >= 0);
    consumer.seek(key, new OffsetAndMetadata(partition.nextOffset, epoch, ""));
  }

  @Override
  public boolean fetch() {
    if (consumer == null || readings.isEmpty()) {
      return false;
    }
    try {
      return fetch(consumer);
    } catch (AuthenticationException e) {
      WrongPasswordException.throwIfCauseOf(e, settings);
      throw e;
    } catch (TopicAuthorizationException e) {
      String lack =
          KafkaCluster.missingPermission(
              "Read on the topic " + String.join(", ", e.unauthorizedTopics()));
      throw new UncheckedIOException(lack, new IOException(lack));
    } catch (LogTruncationException e) {
      throw ChangedInputException.ofKafka(
          "records that the job has read, just before "
              + e.offsetOutOfRangePartitions()
              + ", are gone from Kafka: a broker has truncated the log, or the topic was created"
              + " again");
    } catch (OffsetOutOfRangeException e) {
      throw ChangedInputException.ofKafka(
          "the next records of the input, "
              + e.offsetOutOfRangePartitions()
              + ", are gone from Kafka: retention has deleted them, or the topic was created"
              + " again");
    }
  }

  private boolean fetch(KafkaConsumer<byte[], byte[]> consumer) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ZERO);
    for (TopicPartition key : records.partitions()) {
      Reading reading = requireNonNull(readings.get(key));
      boolean heard = false;
      for (ConsumerRecord<byte[], byte[]> record : records.records(key)) {
        if (record.offset() < reading.partition.stoppingOffset) {
          heard |= emitter.emit(reading.partition, new Entry(record, reading.parser));
        }
      }
      reading.partition.parserState = reading.parser.state();
      reading.parser.takeWarnings().forEach(emitter::warn);
      FutureTimeCheck.warning(reading.partition, timeOptions).ifPresent(emitter::warn);
      // Skipped and rejected records move no clock, so they must not hold windows open either.
      if (heard) {
        reading.wake();
      }
    }
    boolean moved = false;
    for (Reading reading : readings.values()) {
      moved |= advance(reading.partition, consumer, records);
      reading.partition.finished = reading.partition.nextOffset >= reading.partition.stoppingOffset;
    }
    if (readings.values().removeIf(reading -> reading.partition.finished)) {
      consumer.assign(readings.keySet());
    }
    findIdle(consumer);
    return moved;
  }

  /**
   * Takes the consumer's position, which also passes over transaction markers and aborted records.
   * The records' own account of it is lost where an interceptor rebuilds them.
   */
  private static boolean advance(
      InputSplit partition,
      KafkaConsumer<byte[], byte[]> consumer,
      ConsumerRecords<byte[], byte[]> records) {
    TopicPartition key = key(partition);
    List<ConsumerRecord<byte[], byte[]>> fetched = records.records(key);
    long next = partition.nextOffset;
    Optional<Integer> epoch = Optional.empty();
    if (!fetched.isEmpty()) {
      next = fetched.get(fetched.size() - 1).offset() + 1;
      epoch = fetched.get(fetched.size() - 1).leaderEpoch();
    }
    try {
      long position = consumer.position(key, Duration.ZERO);
      if (position > next) {
        next = position;
        // The last record's epoch may have ended before here, which would look like a truncation.
        epoch = Optional.empty();
      }
    } catch (TimeoutException ignored) {
      // A new leader has yet to confirm the position.
    }
    if (next <= partition.nextOffset) {
      return false;
    }
    OffsetAndMetadata told = records.nextOffsets().get(key);
    partition.nextOffset = next;
    partition.leaderEpoch =
        (told != null && told.offset() == next ? told.leaderEpoch() : epoch)
            .orElse(InputSplit.UNKNOWN);
    return true;
  }

  /**
   * Only the broker can say that a partition is at its end. Back pressure and outages are silent
   * too.
   */
  private void findIdle(KafkaConsumer<byte[], byte[]> reader) {
    long now = now();
    if (now < nextIdleCheck) {
      return;
    }
    List<Reading> silent =
        readings.values().stream()
            .filter(reading -> !reading.idle && now - reading.lastHeard >= timeOptions.idle())
            .toList();
    if (!silent.isEmpty()) {
      try {
        Map<TopicPartition, Long> ends =
            reader.endOffsets(
                silent.stream().map(reading -> key(reading.partition)).toList(), idleCheckPatience);
        silent.forEach(
            reading ->
                reading.idle =
                    reading.partition.nextOffset
                        >= requireNonNull(ends.get(key(reading.partition))));
      } catch (TimeoutException outage) {
        silent.forEach(reading -> reading.lastHeard = now());
      }
      nextIdleCheck = now() + Math.min(timeOptions.idle(), IDLE_CHECK_MILLIS);
    }
  }

  @Override
  public boolean isIdle(InputSplit partition) {
    Reading reading = readings.get(key(partition));
    return reading != null && reading.idle;
  }

  @Override
  public void markAllActive() {
    readings.values().forEach(Reading::wake);
  }

  private static TopicPartition key(InputSplit partition) {
    return new TopicPartition(partition.name, partition.partition);
  }

  private static long now() {
    return System.nanoTime() / 1_000_000;
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
