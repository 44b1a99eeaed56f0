package io.batchmill.cli.audit.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.reader.TopicRecordReader;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.feed.Backfill;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.graph.GraphFeed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/**
 * The dictionary, rejected output and mirrored features that a feed has published beside its
 * batches.
 */
public final class SideRecords {
  public final PublishedDictionary dictionary;

  /** In the order of their publication; none unless the feed mirrors its features. */
  public final List<FeatureChange> features = new ArrayList<>();

  /** How often the rejected output names each {@link #place}. */
  public final Map<String, Integer> rejected = new LinkedHashMap<>();

  /** Side records are committed apart from batches, so an open transaction gets this long. */
  private final Deadline commitDeadline = Deadline.fromNow(Duration.ofSeconds(5));

  private boolean complete = true;
  private final boolean isKafka;

  /** Reads the output, and adds the entries to an empty dictionary. */
  public SideRecords(
      Feed feed, OutputLocation output, Map<String, String> kafka, PublishedDictionary dictionary)
      throws IOException {
    this.dictionary = dictionary;
    this.isKafka = output.isKafka();
    List<InputDefinition> inputs = feed.inputs();
    Consumer<String> addEntry = line -> dictionary.add(parse("dictionary", line));
    Consumer<String> addRejection =
        line -> rejected.merge(placeOf(parse("rejected output", line), inputs), 1, Integer::sum);
    Consumer<String> addChange =
        line -> features.add(FeatureChange.parse(parse(FeatureChange.WHERE, line)));
    Optional<String> mirror =
        output
            .features()
            .map(OutputLocation.Features::name)
            .filter(
                unused ->
                    feed instanceof GraphFeed graph && graph.graph().features().areMirrored());
    if (output.isKafka()) {
      try (KafkaCluster cluster = new KafkaCluster(kafka)) {
        readTopic(cluster, output.dictionary(), addEntry);
        readTopic(cluster, output.rejected(), addRejection);
        mirror.ifPresent(topic -> readTopic(cluster, topic, addChange));
      }
    } else {
      FeedOutput.readLines(Path.of(output.dictionary()), addEntry);
      FeedOutput.readLines(Path.of(output.rejected()), addRejection);
      if (mirror.isPresent()) {
        FeedOutput.readLines(Path.of(mirror.get()), addChange);
      }
    }
  }

  /** Names a record together with its input, as several inputs may read the same file or topic. */
  public static String place(InputDefinition input, String position) {
    return input.index() == 0 ? position : input.key() + ": " + position;
  }

  /** The reason starts with the key of any input but the first. */
  private static String placeOf(JsonNode rejection, List<InputDefinition> inputs) {
    String reason = rejection.path("reason").asText();
    InputDefinition input =
        inputs.stream()
            .filter(
                each ->
                    reason.startsWith(each.key() + ": ")
                        || reason.startsWith(each.key() + "." + Backfill.KEY + ": "))
            .findFirst()
            .orElse(inputs.get(0));
    return place(input, rejection.path("position").asText());
  }

  /** False if a transaction stayed open, which may hide side records of visible batches. */
  public boolean isComplete() {
    return complete;
  }

  /** Whether Kafka may have removed changes of features that were replaced. */
  public boolean mayBeCompacted() {
    return isKafka;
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
