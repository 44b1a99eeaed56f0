package io.batchmill.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.kafka.KafkaCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** What a read_committed consumer has seen of one run's topics. */
final class Committed implements AutoCloseable {
  private record Entry(long window, String content) {}

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final String prefix;
  private final Map<String, List<Entry>> byPartition = new TreeMap<>();
  private final Map<String, Long> latestWindowByTopic = new HashMap<>();

  Committed(Map<String, String> kafka, String run) {
    prefix = run + ".";
    consumer = KafkaCluster.consumer(kafka, "earliest");
    consumer.assign(
        consumer.listTopics().values().stream()
            .flatMap(List::stream)
            .filter(partition -> partition.topic().startsWith(prefix))
            .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
            .toList());
    for (TopicPartition partition : consumer.assignment()) {
      byPartition.put(partition.toString().substring(prefix.length()), new ArrayList<>());
      if (holdsBatches(partition.topic())) {
        latestWindowByTopic.put(partition.topic(), Long.MIN_VALUE);
      }
    }
  }

  private static boolean holdsBatches(String topic) {
    return !topic.endsWith("-dictionary")
        && !topic.endsWith("-rejected")
        && !topic.endsWith("-features");
  }

  /** The start of the latest window that every topic of batches has reached. */
  long reached() {
    poll();
    return Collections.min(latestWindowByTopic.values());
  }

  /** Reads to the very end of each partition, which a transaction left open would prevent. */
  void readAll(Admin admin) throws Exception {
    var ends =
        admin
            .listOffsets(
                consumer.assignment().stream()
                    .collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest())))
            .all()
            .get();
    Await.until(
        "no transaction is open in the topics " + prefix + "*",
        () -> {
          poll();
          return ends.entrySet().stream()
              .allMatch(end -> consumer.position(end.getKey()) >= end.getValue().offset());
        });
  }

  void poll() {
    ConsumerRecords<byte[], byte[]> records;
    do {
      records = consumer.poll(Duration.ofMillis(50));
      records.forEach(this::add);
    } while (!records.isEmpty());
  }

  private void add(ConsumerRecord<byte[], byte[]> record) {
    if (record.headers().lastHeader("end") != null) {
      return;
    }
    long window = Long.MIN_VALUE;
    String content = new String(record.value(), UTF_8);
    if (holdsBatches(record.topic())) {
      window = Long.parseLong(Safetensors.parse(record.value()).metadata().get("window_start"));
      latestWindowByTopic.merge(record.topic(), window, Math::max);
      content = new String(record.key(), UTF_8) + " " + UUID.nameUUIDFromBytes(record.value());
    } else if (record.topic().endsWith("-features")) {
      window = Long.parseLong(content.replaceFirst(".*\"tick\":(\\d+).*", "$1"));
      content = new String(record.key(), UTF_8) + " " + content;
    }
    byPartition
        .get(record.topic().substring(prefix.length()) + "-" + record.partition())
        .add(new Entry(window, content));
  }

  /**
   * Each partition's records in their order, but for batches of windows from a time on. A batch is
   * its key and a digest. Rejections are promised no order, so they are sorted.
   */
  Map<String, List<String>> before(long time) {
    Map<String, List<String>> contents = new TreeMap<>();
    byPartition.forEach(
        (name, entries) -> {
          Stream<String> kept =
              entries.stream().filter(entry -> entry.window() < time).map(Entry::content);
          contents.put(name, inPromisedOrder(name, kept).toList());
        });
    return contents;
  }

  /** Only the changes of one node's features are in order, and the sort is stable. */
  private static Stream<String> inPromisedOrder(String partition, Stream<String> records) {
    if (partition.contains("-features")) {
      return records.sorted(Comparator.comparing(record -> record.split(":", 3)[1]));
    }
    return partition.contains("-rejected") ? records.sorted() : records;
  }

  @Override
  public void close() {
    consumer.close();
  }
}
