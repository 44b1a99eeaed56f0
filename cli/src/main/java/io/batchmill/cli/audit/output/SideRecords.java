package io.batchmill.cli.audit.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.reader.TopicRecordReader;
import io.batchmill.connectors.sink.OutputLocation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** The dictionary and the rejected output that a feed has published beside its batches. */
public final class SideRecords {
  public final PublishedDictionary dictionary;

  /** How often the rejected output names each position. */
  public final Map<String, Integer> rejected = new LinkedHashMap<>();

  /** Side records are committed apart from batches, so an open transaction gets this long. */
  private final Deadline commitDeadline = Deadline.fromNow(Duration.ofSeconds(5));

  private boolean complete = true;

  /** Reads the output, and adds the entries to an empty dictionary. */
  public SideRecords(
      OutputLocation output, Map<String, String> kafka, PublishedDictionary dictionary)
      throws IOException {
    this.dictionary = dictionary;
    Consumer<String> addEntry = line -> dictionary.add(parse("dictionary", line));
    Consumer<String> addRejection =
        line ->
            rejected.merge(
                parse("rejected output", line).path("position").asText(), 1, Integer::sum);
    if (output.isKafka()) {
      try (KafkaCluster cluster = new KafkaCluster(kafka)) {
        readTopic(cluster, output.dictionary(), addEntry);
        readTopic(cluster, output.rejected(), addRejection);
      }
    } else {
      FeedOutput.readLines(Path.of(output.dictionary()), addEntry);
      FeedOutput.readLines(Path.of(output.rejected()), addRejection);
    }
  }

  /** False if a transaction stayed open, which may hide side records of visible batches. */
  public boolean isComplete() {
    return complete;
  }

  private static JsonNode parse(String where, String line) {
    return FeedOutput.parseJson(line, e -> new Fault(where, "an entry is no JSON"));
  }

  private void readTopic(KafkaCluster cluster, String topic, Consumer<String> action) {
    TopicPartition partition = new TopicPartition(topic, 0);
    Map<TopicPartition, OffsetSpec> latest = Map.of(partition, OffsetSpec.latest());
    // Unlike a consumer's end offset, this one counts the records of open transactions.
    long end =
        cluster.call(
            "read topic " + topic,
            admin ->
                admin.listTopics().names().get().contains(topic)
                    ? admin.listOffsets(latest).partitionResult(partition).get().offset()
                    : 0);
    complete &=
        end == 0 || cluster.read(topic, consumer -> readUpTo(end, consumer, partition, action));
  }

  /** Returns false if an open transaction hides records before {@code end}. */
  private boolean readUpTo(
      long end,
      KafkaConsumer<byte[], byte[]> consumer,
      TopicPartition partition,
      Consumer<String> action) {
    consumer.assign(List.of(partition));
    ByteArrayOutputStream parts = new ByteArrayOutputStream();
    Deadline deadline = Deadline.fromNow(TopicRecordReader.FETCH_TIMEOUT);
    while (consumer.position(partition) < end) {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(50));
      records.forEach(record -> joinParts(record, parts, action));
      if (!records.isEmpty()) {
        deadline = Deadline.fromNow(TopicRecordReader.FETCH_TIMEOUT);
      } else if (commitDeadline.isOverdue()
          && consumer.position(partition)
              >= consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L)) {
        break;
      } else if (deadline.isOverdue()) {
        throw FeedOutput.stalled(partition.topic());
      }
    }
    return consumer.position(partition) >= end;
  }

  private static void joinParts(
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
