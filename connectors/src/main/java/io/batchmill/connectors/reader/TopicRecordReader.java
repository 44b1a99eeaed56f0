package io.batchmill.connectors.reader;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads the committed records of all partitions of a topic from their start. It never creates the
 * topic.
 */
public final class TopicRecordReader implements AutoCloseable {
  /** How long records that are known to exist may take to come. */
  public static final Duration FETCH_TIMEOUT = Duration.ofSeconds(30);

  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);

  private final String topic;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private Map<TopicPartition, Long> endsAtStart = Map.of();

  public TopicRecordReader(Map<String, String> kafka, String topic) {
    Map<String, Object> settings = new HashMap<>(kafka);
    settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);

    this.topic = topic;
    this.consumer = KafkaCluster.consumer(settings, "earliest");
  }

  /** Whether the topic exists; throws TimeoutException if the broker does not say. */
  boolean find() {
    if (endsAtStart.isEmpty()) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic, REQUEST_TIMEOUT).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      if (!partitions.isEmpty()) {
        consumer.assign(partitions);
        endsAtStart = consumer.endOffsets(partitions, REQUEST_TIMEOUT);
      }
    }
    return !endsAtStart.isEmpty();
  }

  /** Returns within a moment, with or without records. */
  public Iterable<ConsumerRecord<byte[], byte[]>> poll() {
    try {
      if (find()) {
        return consumer.poll(POLL_TIMEOUT);
      }
      LockSupport.parkNanos(POLL_TIMEOUT.toNanos());
    } catch (TimeoutException brokerIsAway) {
      // It may come back; the caller decides how long to wait.
    }
    return List.of();
  }

  /** Hands over what the topic holds now; nothing if it does not exist. */
  public void catchUp(Consumer<ConsumerRecord<byte[], byte[]>> action) {
    catchUp(partition -> true, action);
  }

  /** Hands over what some partitions hold now, each for as long as it is wanted. */
  public void catchUp(IntPredicate wanted, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    Deadline deadline = Deadline.fromNow(FETCH_TIMEOUT);
    while (!caughtUp(wanted)) {
      if (deadline.isOverdue()) {
        throw new IllegalStateException("the broker has stopped delivering " + topic);
      }
      fetchOnly(wanted);
      ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL_TIMEOUT);
      records.forEach(action);
      deadline = records.isEmpty() ? deadline : Deadline.fromNow(FETCH_TIMEOUT);
    }
  }

  /** Fetches from these partitions only, until told otherwise. */
  void fetchOnly(IntPredicate partitions) {
    for (TopicPartition partition : endsAtStart.keySet()) {
      if (partitions.test(partition.partition())) {
        consumer.resume(List.of(partition));
      } else {
        consumer.pause(List.of(partition));
      }
    }
  }

  /** The partitions whose first records are gone. */
  List<Integer> trimmedPartitions() {
    if (!find()) {
      return List.of();
    }
    return consumer.beginningOffsets(endsAtStart.keySet(), REQUEST_TIMEOUT).entrySet().stream()
        .filter(start -> start.getValue() > 0)
        .map(start -> start.getKey().partition())
        .toList();
  }

  int partitions() {
    return endsAtStart.size();
  }

  /** Whether these partitions are read up to where they ended when the topic was found. */
  boolean caughtUp(IntPredicate partitions) {
    return !find()
        || endsAtStart.entrySet().stream()
            .filter(end -> partitions.test(end.getKey().partition()))
            .allMatch(end -> consumer.position(end.getKey(), REQUEST_TIMEOUT) >= end.getValue());
  }

  @Override
  public void close() {
    consumer.close();
  }
}
