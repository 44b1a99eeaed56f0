package io.batchmill.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.sink.OutputLocation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** What a feed has put out beside its batches. Read after them, it holds all that they need. */
final class Notes {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration COMMIT_TIME = Duration.ofSeconds(5);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Deadline commit = Deadline.fromNow(COMMIT_TIME);

  final Lexicon dictionary;

  /** How often the rejected output names each position. */
  final Map<String, Integer> rejected = new LinkedHashMap<>();

  /** False if a transaction stayed open, so that some notes of visible batches may be hidden. */
  boolean settled = true;

  Notes(OutputLocation destination, Map<String, String> kafka, Lexicon dictionary)
      throws IOException {
    this.dictionary = dictionary;
    Consumer<String> entries =
        line -> dictionary.add(parse(line, () -> new Fault("dictionary", "an entry is no JSON")));
    Consumer<String> rejections =
        line ->
            rejected.merge(
                parse(line, () -> new Fault("rejected output", "an entry is no JSON"))
                    .path("position")
                    .asText(),
                1,
                Integer::sum);
    if (destination.isKafka()) {
      try (KafkaCluster cluster = new KafkaCluster(kafka)) {
        readTopic(cluster, destination.dictionary(), entries);
        readTopic(cluster, destination.rejected(), rejections);
      }
    } else {
      readLines(Path.of(destination.dictionary()), entries);
      readLines(Path.of(destination.rejected()), rejections);
    }
  }

  static JsonNode parse(String text, Supplier<? extends RuntimeException> otherwise) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw otherwise.get();
    }
  }

  /** A line without its newline is still being written. */
  private static void readLines(Path file, Consumer<String> action) throws IOException {
    if (!Files.exists(file)) {
      return;
    }
    try (InputStream in = Files.newInputStream(file)) {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      byte[] block = new byte[1 << 16];
      for (int size = in.read(block); size >= 0; size = in.read(block)) {
        int from = 0;
        for (int at = 0; at < size; at++) {
          if (block[at] == '\n') {
            line.write(block, from, at - from);
            action.accept(line.toString(UTF_8));
            line.reset();
            from = at + 1;
          }
        }
        line.write(block, from, size - from);
      }
    }
  }

  /**
   * Waits a while for transactions that are open now, as notes are committed apart from batches.
   */
  private void readTopic(KafkaCluster cluster, String topic, Consumer<String> action) {
    TopicPartition only = new TopicPartition(topic, 0);
    long written =
        cluster.call(
            "read topic " + topic,
            admin ->
                admin.listTopics().names().get().contains(topic)
                    ? admin
                        .listOffsets(Map.of(only, OffsetSpec.latest()))
                        .partitionResult(only)
                        .get()
                        .offset()
                    : 0);
    settled &=
        written == 0
            || cluster.read(
                topic,
                consumer -> {
                  consumer.assign(List.of(only));
                  ByteArrayOutputStream parts = new ByteArrayOutputStream();
                  Deadline delivery = Deadline.fromNow(PATIENCE);
                  while (consumer.position(only) < written) {
                    ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(50));
                    records.forEach(record -> join(record, parts, action));
                    if (!records.isEmpty()) {
                      delivery = Deadline.fromNow(PATIENCE);
                    } else if (commit.isOverdue()
                        && consumer.position(only)
                            >= consumer.endOffsets(List.of(only)).getOrDefault(only, 0L)) {
                      return consumer.position(only) >= written;
                    } else if (delivery.isOverdue()) {
                      throw new IllegalStateException("the broker has stopped delivering " + topic);
                    }
                  }
                  return true;
                });
  }

  private static void join(
      ConsumerRecord<byte[], byte[]> record, ByteArrayOutputStream parts, Consumer<String> action) {
    if (record.value() != null) {
      parts.writeBytes(record.value());
      if (header(record, "part") + 1 >= header(record, "parts")) {
        action.accept(parts.toString(UTF_8));
        parts.reset();
      }
    }
  }

  private static int header(ConsumerRecord<byte[], byte[]> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null ? 0 : Integer.parseInt(new String(header.value(), UTF_8));
  }
}
