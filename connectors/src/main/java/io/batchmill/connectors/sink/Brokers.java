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

/** What the outputs ask of the Kafka cluster. */
final class Brokers implements AutoCloseable {
  private final KafkaCluster cluster;

  Brokers(Map<String, String> kafka) {
    this(new KafkaCluster(kafka));
  }

  Brokers(KafkaCluster cluster) {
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
    return read(
        topic,
        consumer -> {
          consumer.assign(all);
          consumer.seekToBeginning(all);
          return findsCommitted(consumer, record -> true);
        });
  }

  /**
   * Ends what a restored checkpoint's transactional id still has under way. That may be its commit,
   * which readers do not see yet. Or it is a later transaction, which the connector takes for the
   * checkpoint's own and spares, so that it would hold up readers until its timeout.
   */
  void settle(String transactionalId) {
    cluster.call(
        "end the transactions of " + transactionalId,
        "Write on that transactional id",
        admin -> admin.fenceProducers(List.of(transactionalId)).all().get());
  }

  /** Whether a record is missing for committed readers, and retention cannot be the reason. */
  boolean lacks(Witness witness) {
    TopicPartition partition = new TopicPartition(witness.topic(), witness.partition());
    List<TopicPartition> only = List.of(partition);
    return read(
        witness.topic(),
        consumer -> {
          consumer.assign(only);
          long first = requireNonNull(consumer.beginningOffsets(only).get(partition));
          OffsetAndTimestamp since =
              consumer.offsetsForTimes(Map.of(partition, witness.notBefore())).get(partition);
          long start =
              since == null
                  ? requireNonNull(consumer.endOffsets(only).get(partition))
                  : since.offset();
          consumer.seek(partition, start);
          boolean mayHaveExpired = first > 0 && start == first;
          return !mayHaveExpired && !findsCommitted(consumer, witness::matches);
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

  private boolean read(String topic, Predicate<KafkaConsumer<byte[], byte[]>> question) {
    return cluster.read(topic, question::test);
  }

  @Override
  public void close() {
    cluster.close();
  }
}
