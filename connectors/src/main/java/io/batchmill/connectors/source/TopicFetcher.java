package io.batchmill.connectors.source;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.kafka.WrongPasswordException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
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

/**
 * Runs a subtask's Kafka consumer on a thread of its own, so that the task thread never waits for a
 * broker, a name lookup or a login.
 *
 * <p>The thread hands over one {@link Fetch} at a time, and polls again only when that has been
 * taken. It keeps its own positions and never touches a split, so a checkpoint holds only offsets
 * whose records the task thread has emitted.
 */
final class TopicFetcher implements AutoCloseable {
  private static final long MIN_WAIT_MILLIS = 100;
  private static final long MAX_WAIT_MILLIS = 500;

  private static final long END_OFFSETS_TIMEOUT_MILLIS = 1_000;
  private static final long CLOSE_TIMEOUT_MILLIS = 2_000;

  /** The next offset of a partition, and the leader epoch of the records just before it. */
  record Position(long offset, int leaderEpoch) {}

  /**
   * The result of one poll.
   *
   * @param positions the positions after the records, of those partitions that have moved
   * @param endOffsets the answer to {@link #requestEndOffsets}, looked up after the poll; empty if
   *     the broker gave none in time, and null if there was no request
   */
  record Fetch(
      ConsumerRecords<byte[], byte[]> records,
      Map<TopicPartition, Position> positions,
      @Nullable Map<TopicPartition, Long> endOffsets) {}

  private record Assignment(TopicPartition partition, Position position, long stoppingOffset) {}

  private final Map<String, Object> settings;
  private final Duration endOffsetsTimeout;

  /** How long a poll waits for records, and so how long a request of the task thread may wait. */
  private final Duration pollTimeout;

  private final Runnable onAvailable;
  private final Thread thread;
  private final BlockingQueue<Assignment> newAssignments = new LinkedBlockingQueue<>();
  private final AtomicReference<@Nullable List<TopicPartition>> endOffsetsRequest =
      new AtomicReference<>();

  /**
   * The partitions that have not reached their stopping offset. Only the fetcher thread uses it.
   */
  private final Map<TopicPartition, Assignment> assignments = new HashMap<>();

  /** Guarded by this. */
  private @Nullable Fetch handover;

  private volatile @Nullable Throwable failure;
  private volatile boolean closed;

  /**
   * @param onAvailable runs on the fetcher thread whenever {@link #poll} has something new to
   *     return or throw
   */
  TopicFetcher(Map<String, String> kafka, long idleMillis, Runnable onAvailable) {
    // Records end a wait at once. Longer waits cost a quiet topic less, but delay the idle check.
    pollTimeout =
        Duration.ofMillis(Math.max(MIN_WAIT_MILLIS, Math.min(idleMillis / 20, MAX_WAIT_MILLIS)));
    this.onAvailable = onAvailable;
    settings = new HashMap<>(kafka);
    settings.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1 << 14);
    settings.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    // A request for end offsets queues behind the fetch that is waiting on its connection.
    String maxWait = ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG;
    settings.putIfAbsent(maxWait, (int) pollTimeout.toMillis());
    endOffsetsTimeout =
        Duration.ofMillis(
            END_OFFSETS_TIMEOUT_MILLIS
                + (Integer)
                    ConfigDef.parseType(maxWait, settings.get(maxWait), ConfigDef.Type.INT));
    thread = new Thread(this::run, "Kafka fetcher of " + Thread.currentThread().getName());
    thread.setDaemon(true);
  }

  /** Starts to read a partition. The first call starts the thread. */
  void assign(TopicPartition partition, Position start, long stoppingOffset) {
    newAssignments.add(new Assignment(partition, start, stoppingOffset));
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  /** Asks for the answer in a later {@link Fetch}. Only one request may be open at a time. */
  void requestEndOffsets(List<TopicPartition> partitions) {
    endOffsetsRequest.set(partitions);
  }

  /** Takes the waiting fetch, or returns null if there is none. Throws what the consumer threw. */
  synchronized @Nullable Fetch poll() {
    Fetch fetch = handover;
    if (fetch != null) {
      handover = null;
      notifyAll();
    } else if (failure != null) {
      ExceptionUtils.rethrow(failure);
    }
    return fetch;
  }

  private void run() {
    try {
      consume();
    } catch (Throwable e) {
      // The interrupt from close ends up here too, but then nobody polls any more.
      failure = e;
      onAvailable.run();
    }
  }

  private void consume() throws InterruptedException {
    KafkaConsumer<byte[], byte[]> consumer = KafkaCluster.consumer(settings, "none");
    try {
      while (!closed) {
        updateAssignments(consumer);
        if (!assignments.isEmpty()) {
          handOver(fetch(consumer));
        }
      }
    } catch (AuthenticationException e) {
      WrongPasswordException.throwIfCauseOf(e, settings);
      throw e;
    } catch (TopicAuthorizationException e) {
      String message =
          KafkaCluster.missingPermission(
              "Read on the topic " + String.join(", ", e.unauthorizedTopics()));
      throw new UncheckedIOException(message, new IOException(message));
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
    } finally {
      // Kafka sets the interrupt flag again when it throws, and would then fail while it closes.
      Thread.interrupted();
      IOUtils.closeQuietly(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    }
  }

  /** Adds new partitions and drops finished ones. With none to read, it waits for a new one. */
  private void updateAssignments(KafkaConsumer<byte[], byte[]> consumer)
      throws InterruptedException {
    for (Assignment added = assignments.isEmpty() ? newAssignments.take() : newAssignments.poll();
        added != null;
        added = newAssignments.poll()) {
      assignments.put(added.partition(), added);
      consumer.assign(assignments.keySet());
      Optional<Integer> epoch =
          Optional.of(added.position().leaderEpoch()).filter(known -> known >= 0);
      consumer.seek(added.partition(), new OffsetAndMetadata(added.position().offset(), epoch, ""));
    }
    if (assignments.values().removeIf(each -> each.position().offset() >= each.stoppingOffset())) {
      consumer.assign(assignments.keySet());
    }
  }

  private Fetch fetch(KafkaConsumer<byte[], byte[]> consumer) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(pollTimeout);
    Map<TopicPartition, Position> moved = new HashMap<>();
    assignments.replaceAll(
        (partition, before) -> {
          Position position = positionAfter(records, partition, consumer);
          if (position.offset() <= before.position().offset()) {
            return before;
          }
          moved.put(partition, position);
          return new Assignment(partition, position, before.stoppingOffset());
        });
    List<TopicPartition> requested = endOffsetsRequest.getAndSet(null);
    return new Fetch(records, moved, requested == null ? null : endOffsets(consumer, requested));
  }

  /**
   * Asks the consumer for its position, which also passes over transaction markers and aborted
   * records. {@code nextOffsets} would say the same, but is lost when an interceptor rebuilds the
   * records. The offset is negative if nothing is known.
   */
  private static Position positionAfter(
      ConsumerRecords<byte[], byte[]> records,
      TopicPartition partition,
      KafkaConsumer<byte[], byte[]> consumer) {
    List<ConsumerRecord<byte[], byte[]>> fetched = records.records(partition);
    long offset = InputSplit.UNKNOWN;
    Optional<Integer> epoch = Optional.empty();
    if (!fetched.isEmpty()) {
      offset = fetched.get(fetched.size() - 1).offset() + 1;
      epoch = fetched.get(fetched.size() - 1).leaderEpoch();
    }
    try {
      long position = consumer.position(partition, Duration.ZERO);
      if (position > offset) {
        offset = position;
        // The last record's epoch may have ended before here, which would look like a truncation.
        epoch = Optional.empty();
      }
    } catch (TimeoutException ignored) {
      // A new leader has yet to confirm the position.
    }
    OffsetAndMetadata next = records.nextOffsets().get(partition);
    if (next != null && next.offset() == offset) {
      epoch = next.leaderEpoch();
    }
    return new Position(offset, epoch.orElse(InputSplit.UNKNOWN));
  }

  private Map<TopicPartition, Long> endOffsets(
      KafkaConsumer<byte[], byte[]> consumer, List<TopicPartition> partitions) {
    try {
      return consumer.endOffsets(partitions, endOffsetsTimeout);
    } catch (TimeoutException outage) {
      return Map.of();
    }
  }

  /** Returns once the task thread has taken the fetch. An empty one is not worth waking it for. */
  private void handOver(Fetch fetch) throws InterruptedException {
    if (fetch.positions().isEmpty() && fetch.endOffsets() == null) {
      return;
    }
    synchronized (this) {
      handover = fetch;
    }
    onAvailable.run();
    synchronized (this) {
      while (handover != null && !closed) {
        wait();
      }
    }
  }

  /**
   * Stops the thread, which closes the consumer. It waits briefly for that, because Flink closes
   * the job's class loader afterwards. A thread that is stuck in a name lookup is left to end by
   * itself.
   */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join(CLOSE_TIMEOUT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
