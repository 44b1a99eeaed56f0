package io.batchmill.connectors.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.testing.TestBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics with gaps in their offsets, read to their present end by the source's own reader. */
@Tag("integration")
class TopicInputTest {
  private static final String SKIPPED = "(skipped)";

  @Test
  void onlyCommittedTransactionsAreReadAndAnOpenOneDoesNotHoldUpTheEnd() throws Exception {
    String topic = TestBroker.newTopic("transactional", 1);
    try (var producer = producer(Map.of("transactional.id", topic))) {
      producer.initTransactions();
      for (int id = 1; id <= 5; id++) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(topic, "w" + id)).get();
        if (id == 1 || id == 3) {
          producer.commitTransaction();
        } else if (id < 5) {
          producer.abortTransaction();
        }
      }
      assertThat(scan(topic, Map.of())).containsExactly("w1", "w3");
    }
  }

  @Test
  void aCompactedTopicIsReadAcrossItsGaps() throws Exception {
    String topic = TestBroker.unusedName("compacted");
    Map<String, String> eager =
        Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0", "segment.ms", "1");
    try (KafkaCluster cluster = KafkaCluster.forRunningJob(TestBroker.kafka())) {
      cluster.call(
          "create the topic",
          admin ->
              admin
                  .createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(eager)))
                  .all()
                  .get());
    }
    long time = System.currentTimeMillis() - 10_000;
    try (var producer = producer(Map.of())) {
      String[][] records = {{"a", "w1"}, {"b", "w2"}, {"c", "w3"}, {"a", "w4"}, {"c", null}};
      for (String[] record : records) {
        producer.send(new ProducerRecord<>(topic, 0, time, record[0], record[1])).get();
      }
      // Compaction spares the newest segment, so this record starts a new one.
      producer.send(new ProducerRecord<>(topic, 0, time + 1000, "d", "w5")).get();
    }
    while (firstOffset(topic) == 0) {
      Thread.sleep(100);
    }

    assertThat(scan(topic, Map.of())).containsExactly("w2", "w4", SKIPPED, "w5");
  }

  @Test
  void anInterceptorThatRebuildsTheRecordsRepeatsNoneAndHoldsNothingUp() throws Exception {
    String topic = TestBroker.newTopic("intercepted", 1);
    List<String> committed = IntStream.range(0, 103).mapToObj(id -> "w" + id).toList();
    try (var producer = producer(Map.of("transactional.id", topic, "linger.ms", "0"))) {
      producer.initTransactions();
      producer.beginTransaction();
      for (String sentence : committed) {
        producer.send(new ProducerRecord<>(topic, sentence)).get();
      }
      producer.commitTransaction();
      producer.beginTransaction();
      // This returns only once the commit's marker is in the log.
      producer.send(new ProducerRecord<>(topic, "aborted")).get();
      producer.abortTransaction();
    }

    assertThat(scan(topic, Map.of("interceptor.classes", RebuildingInterceptor.class.getName())))
        .isEqualTo(committed);
  }

  private static List<String> scan(String topic, Map<String, String> settings) throws IOException {
    Map<String, String> kafka = new HashMap<>(TestBroker.kafka());
    kafka.putAll(settings);
    List<String> rows = new ArrayList<>();
    TestInput.of(
            "kind: text, input: {topic: %s, format: text}".formatted(topic), Path.of(""), kafka)
        .scan(
            new ScanListener() {
              @Override
              public void accepted(String place, long position, long time, Fields fields)
                  throws Rejection {
                rows.add(fields.text("text"));
              }

              @Override
              public void skipped() {
                rows.add(SKIPPED);
              }

              @Override
              public void rejected(String place, String reason) {
                rows.add(reason);
              }
            });
    return rows;
  }

  private static KafkaProducer<String, String> producer(Map<String, String> settings) {
    Map<String, Object> all = new HashMap<>(TestBroker.kafka());
    all.putAll(settings);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  private static long firstOffset(String topic) {
    try (var consumer = KafkaCluster.consumer(TestBroker.kafka(), "earliest")) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      return consumer.poll(Duration.ofMinutes(1)).iterator().next().offset();
    }
  }

  @Test
  void aRegistryThatIsAwayHoldsTheOffsetsAndRejectsNothing() throws Exception {
    String topic = TestBroker.newTopic("framed", 1);
    try (var producer = producer(Map.of())) {
      producer.send(new ProducerRecord<>(topic, "\0\0\0\0\1\4hi")).get();
    }
    AtomicInteger status = new AtomicInteger(503);
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.createContext(
        "/schemas/ids/1",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(status.get(), 0);
            exchange.getResponseBody().write("{\"schema\": \"\\\"string\\\"\"}".getBytes(UTF_8));
          }
        });
    registry.start();
    String keys =
        "kind: text, input: {topic: %s, fields: {text: value}, schema-registry: 'http://127.0.0.1:%d'}";
    InputConnector input =
        TestInput.of(
            keys.formatted(topic, registry.getAddress().getPort()),
            Path.of(""),
            TestBroker.kafka());
    InputSplit split = input.splitsToPresentEnd().get(0);
    try (SplitReader reader = input.newSplitReader(new RecordEmitter(input), () -> {})) {
      reader.add(split);
      while (reader.outage().isEmpty()) {
        reader.fetch();
        Thread.sleep(5);
      }
      assertThat(split.nextOffset).isZero();
      status.set(200);
      while (!split.finished) {
        reader.fetch();
      }
      assertThat(split.firstRejection).isEmpty();
      assertThat(split.anyUsable).isTrue();
      assertThat(reader.outage()).isEmpty();
    } finally {
      registry.stop(0);
    }
  }

  @Test
  void aTopicThatNoLongerReachesBackToItsBackfillIsNamed(@TempDir Path folder) throws Exception {
    String topic = TestBroker.newTopic("expired", 1);
    try (var producer = producer(Map.of());
        KafkaCluster cluster = new KafkaCluster(TestBroker.kafka())) {
      for (long time : List.of(100L, 200L)) {
        producer.send(new ProducerRecord<>(topic, 0, time, null, "{}")).get();
      }
      var first = Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1));
      cluster.call("expire a record", admin -> admin.deleteRecords(first).all().get());
    }
    Files.writeString(folder.resolve("old.txt"), "a b");
    String keys = "kind: text, input: {topic: %s, backfill: {file: old.txt, until: %d}}";
    assertThat(
            TestInput.of(keys.formatted(topic, 200), folder, TestBroker.kafka()).gapAfterBackfill())
        .isEmpty();
    assertThat(
            TestInput.of(keys.formatted(topic, 150), folder, TestBroker.kafka()).gapAfterBackfill())
        .hasValueSatisfying(gap -> assertThat(gap).contains(topic + "-0", "input.backfill.until"));
  }
}
