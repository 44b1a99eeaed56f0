package io.batchmill.connectors.sink;

import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/** The requests that the topic output makes to Kafka, other than writing records. */
final class OutputTopicAdmin implements AutoCloseable {
  private final KafkaCluster cluster;

  OutputTopicAdmin(Map<String, String> kafka) {
    this(new KafkaCluster(kafka));
  }

  OutputTopicAdmin(KafkaCluster cluster) {
    this.cluster = cluster;
  }

  /** The partition counts of those topics that exist, in the order given. */
  Map<String, Integer> partitionCounts(List<String> topics) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    cluster
        .describeTopics(topics, "Read and Write")
        .forEach((name, topic) -> counts.put(name, topic.partitions().size()));
    return counts;
  }

  void create(List<NewTopic> topics) {
    cluster.call(
        "create the output topics",
        "Create on " + String.join(", ", topics.stream().map(NewTopic::name).toList()),
        admin -> admin.createTopics(topics).all().get());
  }

  boolean holdsCommitted(String topic, int partitions) {
    List<TopicPartition> all =
        IntStream.range(0, partitions).mapToObj(i -> new TopicPartition(topic, i)).toList();
    return cluster.read(
        topic,
        consumer -> {
          consumer.assign(all);
          consumer.seekToBeginning(all);
          return findsCommitted(consumer, record -> true);
        });
  }

  /**
   * Waits for or aborts what is still under way for the transactional id of a restored committable.
   * That may be its own commit, which readers do not see yet. It may also be a later transaction
   * with the same id, which the connector takes for the restored one and leaves open, so that it
   * would hold up readers until its timeout.
   */
  void endTransactions(String transactionalId) {
    cluster.call(
        "end the transactions of " + transactionalId,
        "Write on that transactional id",
        admin -> admin.fenceProducers(List.of(transactionalId)).all().get());
  }

  /** Whether committed readers do not see a record, although retention cannot have deleted it. */
  boolean isMissing(RecordFingerprint expected) {
    TopicPartition partition = new TopicPartition(expected.topic(), expected.partition());
    List<TopicPartition> only = List.of(partition);
    return cluster.read(
        expected.topic(),
        consumer -> {
          consumer.assign(only);
          long first = requireNonNull(consumer.beginningOffsets(only).get(partition));
          OffsetAndTimestamp since =
              consumer.offsetsForTimes(Map.of(partition, expected.notBefore())).get(partition);
          long start =
              since == null
                  ? requireNonNull(consumer.endOffsets(only).get(partition))
                  : since.offset();
          consumer.seek(partition, start);
          boolean mayHaveExpired = first > 0 && start == first;
          return !mayHaveExpired && !findsCommitted(consumer, expected::matches);
        });
  }

  private static boolean findsCommitted(
      KafkaConsumer<byte[], byte[]> consumer, Predicate<ConsumerRecord<byte[], byte[]>> wanted) {
    Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(consumer.assignment()));
    while (!ends.isEmpty()) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
        if (wanted.test(record)) {
          return true;
        }
      }
      // Asking the broker again bounds the wait if it has gone away.
      consumer.endOffsets(ends.keySet());
      ends.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
    }
    return false;
  }

  @Override
  public void close() {
    cluster.close();
  }
}
