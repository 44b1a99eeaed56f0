package io.batchmill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Runs job files as the {@code run} command does, and reads what they put out. */
public final class TestJob {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final ObjectMapper JSON = new ObjectMapper();

  private TestJob() {}

  /** A file of the real data sets; skips the test without them. */
  public static Path data(String name) {
    String folder = System.getenv("BATCHMILL_DATA");
    assumeTrue(folder != null && !folder.isEmpty(), "BATCHMILL_DATA is not set");
    return Path.of(folder, name);
  }

  /** Writes the job file into a folder, which its paths are then relative to, and starts it. */
  public static LocalRun start(Path folder, String yaml, String... overrides) throws Exception {
    Path file = Files.writeString(Files.createDirectories(folder).resolve("job.yaml"), yaml);
    List<String> all =
        new ArrayList<>(
            List.of(
                "flink.rest.bind-port=0",
                "flink.execution.checkpointing.interval=200ms",
                "flink.restart-strategy.type=none"));
    if (yaml.contains("topic:")) {
      all.add("kafka.bootstrap.servers=" + TestBroker.bootstrapServers());
    }
    all.addAll(List.of(overrides));
    return LocalRun.start(Job.load(file, all));
  }

  /** Runs a bounded job to its end, and returns its counts as "feed/name". */
  public static Map<String, Object> run(Path folder, String yaml, String... overrides)
      throws Exception {
    try (LocalRun run = start(folder, yaml, overrides)) {
      return run.result().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
  }

  /** All the batches in a folder such as {@code out/train}. */
  public static List<byte[]> batches(Path splitFolder) {
    return toEnd(BatchReader.ofFolder(splitFolder));
  }

  /** All the batches of a topic, up to its end marker. */
  public static List<byte[]> batches(String topic) {
    return toEnd(BatchReader.ofTopic(TestBroker.kafka(), topic));
  }

  private static List<byte[]> toEnd(BatchReader opened) {
    try (BatchReader reader = opened) {
      List<byte[]> batches = new ArrayList<>();
      for (Optional<byte[]> next = reader.next(PATIENCE);
          next.isPresent();
          next = reader.next(PATIENCE)) {
        batches.add(next.get());
      }
      assertThat(reader.ended()).as("the output has ended").isTrue();
      return batches;
    }
  }

  public static List<Safetensors> parsed(List<byte[]> batches) {
    return batches.stream().map(Safetensors::parse).toList();
  }

  /** One digest for each batch, for comparisons that fail readably. */
  public static List<String> digests(List<byte[]> batches) {
    return batches.stream().map(batch -> UUID.nameUUIDFromBytes(batch).toString()).toList();
  }

  public static List<JsonNode> jsonLines(Path file) throws IOException {
    return Files.readAllLines(file).stream().map(TestJob::json).toList();
  }

  /** The committed records of a dictionary's or a rejected topic. */
  public static List<JsonNode> jsonRecords(String topic) {
    return jsonRecords(TestBroker.kafka(), topic);
  }

  public static List<JsonNode> jsonRecords(Map<String, String> kafka, String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer = KafkaCluster.consumer(kafka, "earliest")) {
      TopicPartition only = new TopicPartition(topic, 0);
      consumer.assign(List.of(only));
      List<JsonNode> records = new ArrayList<>();
      for (long end = consumer.endOffsets(List.of(only)).get(only);
          consumer.position(only) < end; ) {
        consumer
            .poll(Duration.ofMillis(50))
            .forEach(record -> records.add(json(new String(record.value(), UTF_8))));
      }
      return records;
    }
  }

  private static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A record for {@link #send}; a null timestamp is the present, and a null value a tombstone. */
  public static ProducerRecord<byte[], byte[]> record(
      String topic, int partition, Long timestamp, String value) {
    return new ProducerRecord<>(
        topic, partition, timestamp, null, value == null ? null : value.getBytes(UTF_8));
  }

  public static void send(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
    Map<String, Object> settings = new HashMap<>(TestBroker.kafka());
    settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    settings.put(ProducerConfig.BATCH_SIZE_CONFIG, 1 << 18);
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (Future<RecordMetadata> sent : records.stream().map(producer::send).toList()) {
        sent.get();
      }
    }
  }
}
